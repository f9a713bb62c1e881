# For `promtool test rules`. Each alert is quiet on one input, and fires on another.
rule_files: [alerts.yaml]

tests:
  - name: LegatoMoneyOwed is quiet
    interval: 1m
    input_series:
      - { series: 'legato_owed_amount{currency="EUR",instance="a"}', values: 0x60 }
      - { series: 'legato_owed_amount{currency="EUR",instance="b"}', values: 0x60 }
    alert_rule_test:
      - alertname: LegatoMoneyOwed
        eval_time: 45m
        exp_alerts: []
  - name: LegatoMoneyOwed fires
    interval: 1m
    input_series:
      - { series: 'legato_owed_amount{currency="EUR",instance="a"}', values: 4000x60 }
      - { series: 'legato_owed_amount{currency="EUR",instance="b"}', values: 4000x60 }
    alert_rule_test:
      - alertname: LegatoMoneyOwed
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: ticket, currency: EUR }
            exp_annotations:
              summary: 'Buyers are owed 4000 minor units of EUR'
              runbook: docs/runbook.md#legatomoneyowed

  - name: LegatoMoneyOwedForADay is quiet
    interval: 1m
    input_series:
      - { series: 'legato_owed_oldest_age{currency="EUR",instance="a"}', values: 80000x60 }
      - { series: 'legato_owed_oldest_age{currency="EUR",instance="b"}', values: 80000x60 }
    alert_rule_test:
      - alertname: LegatoMoneyOwedForADay
        eval_time: 45m
        exp_alerts: []
  - name: LegatoMoneyOwedForADay fires
    interval: 1m
    input_series:
      - { series: 'legato_owed_oldest_age{currency="EUR",instance="a"}', values: 90000x60 }
      - { series: 'legato_owed_oldest_age{currency="EUR",instance="b"}', values: 90000x60 }
    alert_rule_test:
      - alertname: LegatoMoneyOwedForADay
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: page, currency: EUR }
            exp_annotations:
              summary: 'A buyer has been owed EUR for over a day'
              runbook: docs/runbook.md#legatomoneyowedforaday

  - name: LegatoMoneyInDoubt is quiet
    interval: 1m
    input_series:
      - { series: 'legato_in_doubt_amount{currency="EUR",instance="a"}', values: 0x60 }
    alert_rule_test:
      - alertname: LegatoMoneyInDoubt
        eval_time: 45m
        exp_alerts: []
  - name: LegatoMoneyInDoubt fires
    interval: 1m
    input_series:
      - { series: 'legato_in_doubt_amount{currency="EUR",instance="a"}', values: 4000x60 }
    alert_rule_test:
      - alertname: LegatoMoneyInDoubt
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: ticket, currency: EUR }
            exp_annotations:
              summary: '4000 minor units of EUR may or may not have moved'
              runbook: docs/runbook.md#legatomoneyindoubt

  - name: LegatoMoneyStillHeld is quiet
    interval: 1m
    input_series:
      - { series: 'legato_still_held_amount{currency="EUR",instance="a"}', values: 0x60 }
    alert_rule_test:
      - alertname: LegatoMoneyStillHeld
        eval_time: 45m
        exp_alerts: []
  - name: LegatoMoneyStillHeld fires
    interval: 1m
    input_series:
      - { series: 'legato_still_held_amount{currency="EUR",instance="a"}', values: 4000x60 }
    alert_rule_test:
      - alertname: LegatoMoneyStillHeld
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: ticket, currency: EUR }
            exp_annotations:
              summary: '4000 minor units of EUR would not release'
              runbook: docs/runbook.md#legatomoneystillheld

  - name: LegatoPaymentsStuck is quiet
    interval: 1m
    input_series:
      - { series: 'legato_stuck_count{kind="outcome_unknown",instance="a"}', values: 0x60 }
      - { series: 'legato_stuck_count{kind="outcome_unknown",instance="b"}', values: 0x60 }
      - { series: 'legato_stuck_count{kind="money_owed",instance="a"}', values: 1x60 }
      - { series: 'legato_stuck_count{kind="money_owed",instance="b"}', values: 1x60 }
    alert_rule_test:
      - alertname: LegatoPaymentsStuck
        eval_time: 45m
        exp_alerts: []
  - name: LegatoPaymentsStuck fires
    interval: 1m
    input_series:
      - { series: 'legato_stuck_count{kind="outcome_unknown",instance="a"}', values: 3x60 }
      - { series: 'legato_stuck_count{kind="outcome_unknown",instance="b"}', values: 3x60 }
    alert_rule_test:
      - alertname: LegatoPaymentsStuck
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: ticket, kind: outcome_unknown }
            exp_annotations:
              summary: '3 payments are stuck: outcome_unknown'
              runbook: docs/runbook.md#legatopaymentsstuck

  - name: LegatoLegUnfinished is quiet
    interval: 1m
    input_series:
      - { series: 'legato_unfinished_oldest_age{provider="stripe",state="AUTHORIZED",instance="a"}', values: 400000x60 }
      - { series: 'legato_unfinished_oldest_age{provider="stripe",state="AUTHORIZED",instance="b"}', values: 400000x60 }
    alert_rule_test:
      - alertname: LegatoLegUnfinished
        eval_time: 45m
        exp_alerts: []
  - name: LegatoLegUnfinished fires
    interval: 1m
    input_series:
      - { series: 'legato_unfinished_oldest_age{provider="stripe",state="AUTHORIZED",instance="a"}', values: 600000x60 }
      - { series: 'legato_unfinished_oldest_age{provider="stripe",state="AUTHORIZED",instance="b"}', values: 600000x60 }
    alert_rule_test:
      - alertname: LegatoLegUnfinished
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: ticket, provider: stripe, state: AUTHORIZED }
            exp_annotations:
              summary: 'A leg at stripe has been AUTHORIZED for over six days'
              runbook: docs/runbook.md#legatolegunfinished

  - name: LegatoReportsRejected is quiet
    interval: 1m
    input_series:
      - { series: 'legato_reports_received_total{provider="stripe"}', values: 0+100x60 }
      - { series: 'legato_reports_rejected_total{provider="stripe"}', values: 0+2x60 }
    alert_rule_test:
      - alertname: LegatoReportsRejected
        eval_time: 45m
        exp_alerts: []
  - name: LegatoReportsRejected fires
    interval: 1m
    input_series:
      - { series: 'legato_reports_received_total{provider="stripe"}', values: 0+100x60 }
      - { series: 'legato_reports_rejected_total{provider="stripe"}', values: 0+20x60 }
    alert_rule_test:
      - alertname: LegatoReportsRejected
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: ticket, provider: stripe }
            exp_annotations:
              summary: 'Over 10% of the reports from stripe are rejected'
              runbook: docs/runbook.md#legatoreportsrejected

  - name: LegatoIncident is quiet
    interval: 1m
    input_series:
      - { series: 'legato_cases_incidents{instance="a"}', values: 0x60 }
      - { series: 'legato_cases_incidents{instance="b"}', values: 0x60 }
    alert_rule_test:
      - alertname: LegatoIncident
        eval_time: 45m
        exp_alerts: []
  - name: LegatoIncident fires
    interval: 1m
    input_series:
      - { series: 'legato_cases_incidents{instance="a"}', values: 2x60 }
      - { series: 'legato_cases_incidents{instance="b"}', values: 2x60 }
    alert_rule_test:
      - alertname: LegatoIncident
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: '2 cases are critical or overdue'
              runbook: docs/runbook.md#legatoincident

  - name: LegatoNoCounterpart is quiet
    interval: 1m
    input_series:
      - { series: 'legato_cases_open{family="no_counterpart",instance="a"}', values: 0x60 }
      - { series: 'legato_cases_open{family="no_counterpart",instance="b"}', values: 0x60 }
    alert_rule_test:
      - alertname: LegatoNoCounterpart
        eval_time: 45m
        exp_alerts: []
  - name: LegatoNoCounterpart fires
    interval: 1m
    input_series:
      - { series: 'legato_cases_open{family="no_counterpart",instance="a"}', values: 1x60 }
      - { series: 'legato_cases_open{family="no_counterpart",instance="b"}', values: 1x60 }
    alert_rule_test:
      - alertname: LegatoNoCounterpart
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: '1 movements are unknown to their provider'
              runbook: docs/runbook.md#legatonocounterpart

  - name: LegatoCasesPilingUp is quiet
    interval: 1m
    input_series:
      - { series: 'legato_cases_open{family="none",instance="a"}', values: 20x60 }
      - { series: 'legato_cases_open{family="none",instance="b"}', values: 20x60 }
    alert_rule_test:
      - alertname: LegatoCasesPilingUp
        eval_time: 45m
        exp_alerts: []
  - name: LegatoCasesPilingUp fires
    interval: 1m
    input_series:
      - { series: 'legato_cases_open{family="none",instance="a"}', values: 20x60 }
      - { series: 'legato_cases_open{family="none",instance="b"}', values: 20x60 }
      - { series: 'legato_cases_open{family="never_notified",instance="a"}', values: 10x60 }
      - { series: 'legato_cases_open{family="never_notified",instance="b"}', values: 10x60 }
    alert_rule_test:
      - alertname: LegatoCasesPilingUp
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: '30 cases are open'
              runbook: docs/runbook.md#legatocasespilingup

  - name: LegatoSettlementGap is quiet
    interval: 1m
    input_series:
      - { series: 'legato_settlement_gap{provider="stripe",currency="EUR",instance="a"}', values: 0x60 }
      - { series: 'legato_settlement_gap{provider="stripe",currency="EUR",instance="b"}', values: 0x60 }
    alert_rule_test:
      - alertname: LegatoSettlementGap
        eval_time: 45m
        exp_alerts: []
  - name: LegatoSettlementGap fires
    interval: 1m
    input_series:
      - { series: 'legato_settlement_gap{provider="stripe",currency="EUR",instance="a"}', values: -500x60 }
      - { series: 'legato_settlement_gap{provider="stripe",currency="EUR",instance="b"}', values: -500x60 }
    alert_rule_test:
      - alertname: LegatoSettlementGap
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: ticket, provider: stripe, currency: EUR }
            exp_annotations:
              summary: 'The captures and the settlement of stripe differ in EUR'
              runbook: docs/runbook.md#legatosettlementgap

  - name: LegatoReconciliationNotRunning is quiet
    interval: 1m
    input_series:
      - { series: 'legato_reconciliation_age{instance="a"}', values: 86400x60 }
      - { series: 'legato_reconciliation_age{instance="b"}', values: 86400x60 }
    alert_rule_test:
      - alertname: LegatoReconciliationNotRunning
        eval_time: 45m
        exp_alerts: []
  - name: LegatoReconciliationNotRunning fires
    interval: 1m
    input_series:
      - { series: 'legato_reconciliation_age{instance="a"}', values: 100000x60 }
      - { series: 'legato_reconciliation_age{instance="b"}', values: 100000x60 }
    alert_rule_test:
      - alertname: LegatoReconciliationNotRunning
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations:
              summary: 'No scheduled reconciliation has finished for 26 hours'
              runbook: docs/runbook.md#legatoreconciliationnotrunning

  - name: LegatoDeadLetters is quiet
    interval: 1m
    input_series:
      - { series: 'legato_dead_letters_oldest_age{service="leg-psp",instance="a"}', values: 600x60 }
      - { series: 'legato_dead_letters_oldest_age{service="leg-psp",instance="b"}', values: 600x60 }
    alert_rule_test:
      - alertname: LegatoDeadLetters
        eval_time: 45m
        exp_alerts: []
  - name: LegatoDeadLetters fires
    interval: 1m
    input_series:
      - { series: 'legato_dead_letters_oldest_age{service="leg-psp",instance="a"}', values: 4000x60 }
      - { series: 'legato_dead_letters_oldest_age{service="leg-psp",instance="b"}', values: 4000x60 }
    alert_rule_test:
      - alertname: LegatoDeadLetters
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: ticket, service: leg-psp }
            exp_annotations:
              summary: 'leg-psp has a dead letter over an hour old'
              runbook: docs/runbook.md#legatodeadletters

  - name: LegatoOutboxBehind is quiet
    interval: 1m
    input_series:
      - { series: 'legato_outbox_oldest_age{service="session",instance="a"}', values: 1x60 }
      - { series: 'legato_outbox_oldest_age{service="session",instance="b"}', values: 1x60 }
    alert_rule_test:
      - alertname: LegatoOutboxBehind
        eval_time: 45m
        exp_alerts: []
  - name: LegatoOutboxBehind fires
    interval: 1m
    input_series:
      - { series: 'legato_outbox_oldest_age{service="session",instance="a"}', values: 300x60 }
      - { series: 'legato_outbox_oldest_age{service="session",instance="b"}', values: 300x60 }
    alert_rule_test:
      - alertname: LegatoOutboxBehind
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: page, service: session }
            exp_annotations:
              summary: 'session cannot publish to Kafka'
              runbook: docs/runbook.md#legatooutboxbehind

  - name: LegatoParked is quiet
    interval: 1m
    input_series:
      - { series: 'legato_parked_count{service="session",kind="record"}', values: 0x60 }
    alert_rule_test:
      - alertname: LegatoParked
        eval_time: 45m
        exp_alerts: []
  - name: LegatoParked fires
    interval: 1m
    input_series:
      - { series: 'legato_parked_count{service="session",kind="record"}', values: 1x60 }
    alert_rule_test:
      - alertname: LegatoParked
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: page, service: session, kind: record }
            exp_annotations:
              summary: 'session has parked a record'
              runbook: docs/runbook.md#legatoparked

  - name: LegatoConsumerStalled is quiet
    interval: 1m
    input_series:
      - { series: 'legato_consumer_stalled_age{service="session"}', values: 2x60 }
    alert_rule_test:
      - alertname: LegatoConsumerStalled
        eval_time: 45m
        exp_alerts: []
  - name: LegatoConsumerStalled fires
    interval: 1m
    input_series:
      - { series: 'legato_consumer_stalled_age{service="session"}', values: 90x60 }
    alert_rule_test:
      - alertname: LegatoConsumerStalled
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: page, service: session }
            exp_annotations:
              summary: 'session reads nothing from Kafka'
              runbook: docs/runbook.md#legatoconsumerstalled

  - name: LegatoRecordsLost is quiet
    interval: 1m
    input_series:
      - { series: 'legato_consumer_gaps{service="session"}', values: 0x60 }
    alert_rule_test:
      - alertname: LegatoRecordsLost
        eval_time: 45m
        exp_alerts: []
  - name: LegatoRecordsLost fires
    interval: 1m
    input_series:
      - { series: 'legato_consumer_gaps{service="session"}', values: 1x60 }
    alert_rule_test:
      - alertname: LegatoRecordsLost
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: page, service: session }
            exp_annotations:
              summary: 'Kafka deleted records that session had not read'
              runbook: docs/runbook.md#legatorecordslost

  - name: LegatoConsumerBehind is quiet
    interval: 1m
    input_series:
      - { series: 'legato_consumer_lag{service="session",topic="legato.legs.v1",instance="a"}', values: 100x60 }
      - { series: 'legato_consumer_lag{service="session",topic="legato.legs.v1",instance="b"}', values: 100x60 }
    alert_rule_test:
      - alertname: LegatoConsumerBehind
        eval_time: 45m
        exp_alerts: []
  - name: LegatoConsumerBehind fires
    interval: 1m
    input_series:
      - { series: 'legato_consumer_lag{service="session",topic="legato.legs.v1",instance="a"}', values: 1200x60 }
      - { series: 'legato_consumer_lag{service="session",topic="legato.legs.v1",instance="b"}', values: 1200x60 }
    alert_rule_test:
      - alertname: LegatoConsumerBehind
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: page, service: session, topic: legato.legs.v1 }
            exp_annotations:
              summary: 'session is 1200 records behind on legato.legs.v1'
              runbook: docs/runbook.md#legatoconsumerbehind

  - name: LegatoProviderErrors is quiet
    interval: 1m
    input_series:
      - { series: 'legato_provider_duration_count{provider="stripe",result="succeeded"}', values: 0+50x60 }
      - { series: 'legato_provider_duration_count{provider="stripe",result="refused"}', values: 0+50x60 }
      - { series: 'legato_provider_duration_count{provider="stripe",result="unknown"}', values: 0+1x60 }
      - { series: 'legato_provider_duration_count{provider="stripe",result="not_executed"}', values: 0+1x60 }
    alert_rule_test:
      - alertname: LegatoProviderErrors
        eval_time: 45m
        exp_alerts: []
  - name: LegatoProviderErrors fires
    interval: 1m
    input_series:
      - { series: 'legato_provider_duration_count{provider="stripe",result="succeeded"}', values: 0+50x60 }
      - { series: 'legato_provider_duration_count{provider="stripe",result="refused"}', values: 0+50x60 }
      - { series: 'legato_provider_duration_count{provider="stripe",result="unknown"}', values: 0+4x60 }
      - { series: 'legato_provider_duration_count{provider="stripe",result="not_executed"}', values: 0+4x60 }
    alert_rule_test:
      - alertname: LegatoProviderErrors
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: page, provider: stripe }
            exp_annotations:
              summary: 'Over 5% of the calls to stripe fail'
              runbook: docs/runbook.md#legatoprovidererrors

  - name: LegatoProviderSlow is quiet
    interval: 1m
    input_series:
      - { series: 'legato_provider_duration_bucket{provider="stripe",le="1"}', values: 0+99x60 }
      - { series: 'legato_provider_duration_bucket{provider="stripe",le="5"}', values: 0+99x60 }
      - { series: 'legato_provider_duration_bucket{provider="stripe",le="10"}', values: 0+100x60 }
      - { series: 'legato_provider_duration_bucket{provider="stripe",le="+Inf"}', values: 0+100x60 }
    alert_rule_test:
      - alertname: LegatoProviderSlow
        eval_time: 45m
        exp_alerts: []
  - name: LegatoProviderSlow fires
    interval: 1m
    input_series:
      - { series: 'legato_provider_duration_bucket{provider="stripe",le="1"}', values: 0+80x60 }
      - { series: 'legato_provider_duration_bucket{provider="stripe",le="5"}', values: 0+80x60 }
      - { series: 'legato_provider_duration_bucket{provider="stripe",le="10"}', values: 0+100x60 }
      - { series: 'legato_provider_duration_bucket{provider="stripe",le="+Inf"}', values: 0+100x60 }
    alert_rule_test:
      - alertname: LegatoProviderSlow
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: ticket, provider: stripe }
            exp_annotations:
              summary: 'Over 5% of the calls to stripe take over 5 seconds'
              runbook: docs/runbook.md#legatoproviderslow

  - name: LegatoServiceDown is quiet
    interval: 1m
    input_series:
      - { series: 'legato_outbox_oldest_age{service="session"}', values: 0x60 }
      - { series: 'legato_outbox_oldest_age{service="leg-psp"}', values: 0x60 }
      - { series: 'legato_outbox_oldest_age{service="gift-card"}', values: 0x60 }
      - { series: 'legato_outbox_oldest_age{service="reconciliation"}', values: 0x60 }
    alert_rule_test:
      - alertname: LegatoServiceDown
        eval_time: 45m
        exp_alerts: []
  - name: LegatoServiceDown fires
    interval: 1m
    input_series:
      - { series: 'legato_outbox_oldest_age{service="session"}', values: 0x5 stale }
      - { series: 'legato_outbox_oldest_age{service="leg-psp"}', values: 0x5 stale }
      - { series: 'legato_outbox_oldest_age{service="gift-card"}', values: 0x5 stale }
      - { series: 'legato_outbox_oldest_age{service="reconciliation"}', values: 0x5 stale }
    alert_rule_test:
      - alertname: LegatoServiceDown
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: page, service: session }
            exp_annotations:
              summary: 'No replica of session is reporting'
              runbook: docs/runbook.md#legatoservicedown
          - exp_labels: { severity: page, service: leg-psp }
            exp_annotations:
              summary: 'No replica of leg-psp is reporting'
              runbook: docs/runbook.md#legatoservicedown
          - exp_labels: { severity: page, service: gift-card }
            exp_annotations:
              summary: 'No replica of gift-card is reporting'
              runbook: docs/runbook.md#legatoservicedown
          - exp_labels: { severity: page, service: reconciliation }
            exp_annotations:
              summary: 'No replica of reconciliation is reporting'
              runbook: docs/runbook.md#legatoservicedown

  - name: LegatoReplicaDown is quiet
    interval: 1m
    input_series:
      - { series: 'up{job="legato",instance="a"}', values: 1x60 }
    alert_rule_test:
      - alertname: LegatoReplicaDown
        eval_time: 45m
        exp_alerts: []
  - name: LegatoReplicaDown fires
    interval: 1m
    input_series:
      - { series: 'up{job="legato",instance="a"}', values: 0x60 }
    alert_rule_test:
      - alertname: LegatoReplicaDown
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: ticket, job: legato, instance: a }
            exp_annotations:
              summary: 'a cannot be scraped'
              runbook: docs/runbook.md#legatoreplicadown

  - name: LegatoGaugesStale is quiet
    interval: 1m
    input_series:
      - { series: 'legato_gauges_stale{instance="a"}', values: 0x60 }
    alert_rule_test:
      - alertname: LegatoGaugesStale
        eval_time: 45m
        exp_alerts: []
  - name: LegatoGaugesStale fires
    interval: 1m
    input_series:
      - { series: 'legato_gauges_stale{instance="a"}', values: 1x60 }
    alert_rule_test:
      - alertname: LegatoGaugesStale
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: page, instance: a }
            exp_annotations:
              summary: 'a cannot read its database'
              runbook: docs/runbook.md#legatogaugesstale
