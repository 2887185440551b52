"""A repository laid out as the manuals of kdeps and CyberBoar teach, with every field that their examples use."""

import re

from support.command import write

POLICY_FILE, CASES_FILE = "examples/guard.yaml", "testdata/policy-cases/guard.tests.yaml"
FILES = {
    POLICY_FILE: """
        apiVersion: cyberboar.dev/v1
        kind: Policy
        metadata:
          name: guard
        spec:
          files:
            deny: ["**/*.pem"]
          commands:
            ask: [npm publish]
          mcp:
            allow: [tracker]
        """,
    CASES_FILE: """
        tests:
          - name: Keys stay unread
            action:
              read: server.pem
              cwd: /srv/app
              home: /home/agent
              workspace: /srv/app
            expect: deny
          - name: Publishing needs a yes
            action:
              command: npm publish --tag next
              cwd: /srv/app
              home: /home/agent
              workspace: /srv/app
            expect: ask
          - name: Only the tracker is called
            action:
              mcp: mail/send
            expect: deny
        """,
    "workflow.yaml": """
        apiVersion: kdeps.io/v1
        kind: Workflow
        metadata:
          name: receipts
          version: "1.0.0"
          targetActionId: receipt
        settings:
          apiServer:
            portNum: 16395
            routes:
              - path: /v1/receipts
                methods: [POST]
          agentSettings:
            timezone: "UTC"
        resources:
          - actionId: receipt
            name: Receipt
            apiResponse:
              success: true
              response:
                filed: true
        tests:
          - name: is up
            request:
              path: /health
            assert:
              status: 200
              body:
                jsonPath:
                  - path: $.status
                    equals: ok
          - name: files a receipt
            timeout: 20s
            request:
              method: POST
              path: /v1/receipts
              query:
                copies: "2"
              headers:
                X-Till: front
              body:
                item: tea
            assert:
              headers:
                Content-Type: application/json
              body:
                contains: '"success":true'
                jsonPath:
                  - path: $.data.filed
                    equals: true
        """,
}
_CHANGES = {CASES_FILE: ("expect: ask", "expect: allow"), "workflow.yaml": ("equals: true", "equals: false")}


def check_green_then_red(root, run_strictly):
    write(root, FILES)
    done = run_strictly()
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "5 passed, 0 failed"), done.stdout + done.stderr
    write(root, {name: FILES[name].replace(*change) for name, change in _CHANGES.items()})
    done = run_strictly()
    annotated = re.findall(r"(?m)^::error file=(.*?),line=(\d+)", done.stdout)
    assert done.returncode == 1
    # Each failure is annotated, and then the line that caused it.
    assert annotated == [(CASES_FILE, "15"), (POLICY_FILE, "9"), ("workflow.yaml", "50"), ("workflow.yaml", "21")]
