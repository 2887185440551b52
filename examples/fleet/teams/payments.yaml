apiVersion: cyberboar.dev/v1
kind: Policy
metadata:
  name: payments
spec:
  files:
    deny:
      - "**/.env"
      - ~/.ssh/**
      - cards/**
  commands:
    deny:
      - git push
