version: 1
workflows:
  .:
    env: {DEMO_PASSWORD: not-a-real-password}
