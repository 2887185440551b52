apiVersion: kdeps.io/v1
kind: Workflow

metadata:
  name: upload
  description: Counts the rows of an uploaded CSV file
  version: "1.0.0"
  targetActionId: response

deploy:
  apiServer:
    routes:
      - {path: /imports, methods: [POST]}

resources:
  - actionId: response
    name: Count the rows
    validations:
      check: ["request.filetype('sheet') == 'text/csv'"]
      error: {code: 415, message: Upload a CSV file as `sheet`}
    apiResponse:
      response:
        list: "{{ request.body.list }}"
        rows: "{{ len(split(trim(request.file('sheet')), '\\n')) - 1 }}"
