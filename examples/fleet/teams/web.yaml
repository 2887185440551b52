apiVersion: cyberboar.dev/v1
kind: Policy
metadata:
  name: web
spec:
  files:
    deny:
      - "**/.env"
      - ~/.ssh/**
  commands:
    ask:
      - git push
