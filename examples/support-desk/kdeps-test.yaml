version: 1

workflows:
  .:
    edition: v2
    env:
      KDEPS_SQL_CONNECTIONS_SHOP_CONNECTION: sqlite://${KDEPS_TEST_SCRATCH}/shop.db
    setup:
      - python3 seed.py "$KDEPS_TEST_SCRATCH/shop.db"
    cases:
      the carrier is down:
        stubs:
          - request: {url: "*/parcels/*"}
            response: {refused: true}
            times: 1
