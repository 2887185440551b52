env:
  KDEPS_PYTHON_MAX_OUTPUT_BYTES: '100'
files:
  d/f: x
steps:
  - run: {exec: {command: pwd, workingDir: d}}
    gives: {command: pwd, exitCode: 0, result: "@ROOT@/d\n", stderr: '', stdout: "@ROOT@/d\n", success: true, timedOut: false}
  - run: {exec: {command: pwd, workingDir: none}}
    fails: 'command failed: chdir none: no such file or directory'
  - run: {exec: {command: nope, args: [x]}}
    fails: 'command failed: exec: "nope": executable file not found in $PATH'
  - run: {exec: {command: ./nope, args: [x]}}
    fails: 'command failed: fork/exec ./nope: no such file or directory'
  - run: {exec: {command: ./d/f, args: [x]}}
    fails: 'command failed: fork/exec ./d/f: permission denied'
  - run: {exec: {command: kill -TERM $$}}
    fails: 'command failed: signal: terminated'
  - run: {exec: {command: kill -9 $$}}
    fails: 'command failed: signal: killed'
  - run: {exec: {command: echo $A $B $K5, env: {A: '{{ get(''n'') }}', B: '{{ get(''none'') }}', 'K{{ n }}': k}}}
    show: r.stdout
    gives: "5 <nil> k\n"
  - run: {exec: {command: 'true', env: {A: '{{ len(nil) }}'}}}
    show: 'r._error.message[:50]'
    gives: 'failed to evaluate env value for A: interpolation '
  - run: {exec: {command: printf '\377a'}}
    show: r.stdout
    gives: �a
  - run: {exec: {command: 'true', timeout: 0s}}
    fails: command timed out after 0s
  - run: {exec: {command: sleep 1, timeout: -1s}}
    fails: command timed out after -1s
  - run: {exec: {command: cat}}
    show: r.stdout
    gives: ''
  - run: {exec: {command: '{{ get(''x'') ?? '''' }}'}}
    show: r.stdout
    gives: ''
  - run: {exec: {command: (sleep 0.3; echo late) & echo early}}
    show: r.stdout
    gives: "early\nlate\n"
  - run: {exec: {command: sleep 2 & echo early, timeout: 300ms}}
    fails: command timed out after 300ms
  - run: {exec: {command: ls, args: [/dev/null], env: {PATH: /none}}}
    show: r.stdout
    gives: "/dev/null\n"
  - run: {exec: {command: echo, args: ['{{ a }} {{ b }}', '{{ n', '{{ n }}']}}
    show: r.stdout
    gives: "{{ a }} {{ b }} {{ n 5\n"
  - run: {exec: {command: sh, args: [-c, "echo {{ n }} {{ b }}\necho {{ json(get('l')) }} {{ get('l') }}", "{{ n }}\n"]}}
    gives: {command: "sh -c echo 5 true\necho '[1,\"a\"]' [1 a] 5\n", exitCode: 0, result: "5 true\n[1,\"a\"] [1 a]\n", stderr: '', stdout: "5 true\n[1,\"a\"] [1 a]\n", success: true, timedOut: false}
  - run: {exec: {command: 'true', timeout: 100000h}}
    show: r.stdout
    gives: ''
  - run: {exec: {command: ''}}
    fails: command cannot be empty
  - run: {exec: {command: '{{ get(''x'') ?? '''' }}', args: [a]}}
    fails: 'command failed: exec: no command'
  - run: {python: {script: import sys;sys.exit("bad")}}
    fails: "python execution failed: exit status 1, stderr: bad\n"
  - run: {python: {script: ''}}
    fails: no script or scriptFile specified
  - run: {python: {scriptFile: ./none.py}}
    show: 'r._error.message[:45]'
    gives: 'python execution failed: exit status 2, stder'
  - run: {python: {script: import time;time.sleep(3), timeout: 200ms}}
    fails: 'python execution failed: signal: killed, stderr: '
  - run: {python: {script: print("null")}}
    show: '[r, r == nil, len(r)]'
    gives: [null, true, 0]
  - run: {python: {script: print(1), args: ['{{ len(nil) }}']}}
    show: 'r._error.message[:40]'
    gives: 'failed to evaluate argument 0: interpola'
  - run: {python: {script: 'print("{{")'}}
    gives: "{{\n"
  - run: {python: {script: print("x"*200)}}
    fails: python stdout exceeds output limit of 100 bytes
  - run: {python: {script: 'print("{\"a\":1} x")'}}
    gives: "{\"a\":1} x\n"
  - run: {python: {script: 'print("{}")', venvName: 'v{{ n }}'}}
    gives: {}
  - run: {python: {script: 'import sys;print(sys.argv, sys.prefix != sys.base_prefix)', args: [-x, '']}}
    gives: "['-c', '-x', ''] True\n"
  - run: {python: {script: 'print("{\"a\":1e999}")'}}
    gives: "{\"a\":1e999}\n"
  - run: {agent: {name: other}}
    fails: 'cannot call agent "other": no agency context (AgentPaths not set)'
