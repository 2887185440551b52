version: 1
workflows:
  .:
    env: {WEBHOOK_SECRET: only-for-tests}
