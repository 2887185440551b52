# What a coding agent may do in a web service's repository.
apiVersion: cyberboar.dev/v1
kind: Policy
metadata:
  name: baseline
  description: Keep credentials out of reach, and have a person approve whatever leaves the laptop.
spec:
  files:
    deny:
      - "**/.env*"
      - "**/*.{pem,key}"
      - ~/.ssh/**
      - ~/.aws/**
    ask:
      - .github/workflows/**
      - db/migrations/**
  commands:
    deny:
      - git push --force
      - terraform destroy
      - curl | sh
      - sudo
    ask:
      - git push
      - terraform apply
      - npm publish
  mcp:
    deny:
      - github/delete_*
    ask:
      - github/merge_pull_request
    # An allow list restricts its category: every other server is denied.
    allow:
      - github
      - docs/search
  secrets:
    action: deny
