policies:
  company.tests.yaml: {policy: "teams/*.yaml", at-least: true}
  everyday.tests.yaml: {policy: "teams/*.yaml"}
