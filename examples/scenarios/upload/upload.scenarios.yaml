version: 1
scenarios:
  - name: a sheet is imported
    steps:
      - request:
          method: POST
          path: /imports
          form: {list: newsletter}
          files: {sheet: customers.csv}
        assert:
          status: 200
          body:
            jsonPath:
              - {path: $.data, equals: {list: newsletter, rows: 2}}

  - name: a request without a sheet is refused
    steps:
      - request: {method: POST, path: /imports, form: {list: newsletter}}
        assert: {status: 415}
