name: Test, then treat
chance:
  illness:
    values: [present, absent]
    table: [0.2, 0.8]
  result:
    given: [test, illness]
    values: [positive, negative, none]
    table:
      run: {present: [0.9, 0.1, 0], absent: [0.15, 0.85, 0]}
      skip: {present: [0, 0, 1], absent: [0, 0, 1]}
decisions:
  test: {values: [run, skip]}
  treatment: {values: [treat, wait], knows: [result]}
utilities:
  fee:
    given: [test]
    table: {run: -3, skip: 0}
  health:
    given: [treatment, illness]
    table:
      treat: {present: 75, absent: 85}
      wait: {present: 20, absent: 100}
