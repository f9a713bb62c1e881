# Every replica repeats the gauges that come from its database, so those are never summed across replicas.
# Consumer lag, counters and histograms are each replica's own, so they are.
groups:
  - name: legato-money
    rules:
      - alert: LegatoMoneyOwed
        expr: max by (currency) (legato_owed_amount) > 0
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: 'Buyers are owed {{ $value | printf "%.0f" }} minor units of {{ $labels.currency }}'
          runbook: docs/runbook.md#legatomoneyowed

      - alert: LegatoMoneyOwedForADay
        expr: max by (currency) (legato_owed_oldest_age) > 86400
        for: 5m
        labels: { severity: page }
        annotations:
          summary: 'A buyer has been owed {{ $labels.currency }} for over a day'
          runbook: docs/runbook.md#legatomoneyowedforaday

      - alert: LegatoMoneyInDoubt
        expr: max by (currency) (legato_in_doubt_amount) > 0
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: '{{ $value | printf "%.0f" }} minor units of {{ $labels.currency }} may or may not have moved'
          runbook: docs/runbook.md#legatomoneyindoubt

      - alert: LegatoMoneyStillHeld
        expr: max by (currency) (legato_still_held_amount) > 0
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: '{{ $value | printf "%.0f" }} minor units of {{ $labels.currency }} would not release'
          runbook: docs/runbook.md#legatomoneystillheld

      - alert: LegatoPaymentsStuck
        expr: max by (kind) (legato_stuck_count{kind!~"money_owed|still_held"}) > 0
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: '{{ $value }} payments are stuck: {{ $labels.kind }}'
          runbook: docs/runbook.md#legatopaymentsstuck

      - alert: LegatoLegUnfinished
        expr: max by (provider, state) (legato_unfinished_oldest_age) > 6 * 86400
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: 'A leg at {{ $labels.provider }} has been {{ $labels.state }} for over six days'
          runbook: docs/runbook.md#legatolegunfinished

      - alert: LegatoReportsRejected
        expr: |
          sum by (provider) (rate(legato_reports_rejected_total[15m]))
          / sum by (provider) (rate(legato_reports_received_total[15m])) > 0.1
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: 'Over 10% of the reports from {{ $labels.provider }} are rejected'
          runbook: docs/runbook.md#legatoreportsrejected

  - name: legato-reconciliation
    rules:
      - alert: LegatoIncident
        expr: max(legato_cases_incidents) > 0
        for: 5m
        labels: { severity: page }
        annotations:
          summary: '{{ $value }} cases are critical or overdue'
          runbook: docs/runbook.md#legatoincident

      - alert: LegatoNoCounterpart
        expr: max(legato_cases_open{family="no_counterpart"}) > 0
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: '{{ $value }} movements are unknown to their provider'
          runbook: docs/runbook.md#legatonocounterpart

      - alert: LegatoCasesPilingUp
        expr: sum(max by (family) (legato_cases_open)) > 25
        for: 30m
        labels: { severity: ticket }
        annotations:
          summary: '{{ $value }} cases are open'
          runbook: docs/runbook.md#legatocasespilingup

      - alert: LegatoSettlementGap
        expr: max by (provider, currency) (abs(legato_settlement_gap)) > 0
        for: 30m
        labels: { severity: ticket }
        annotations:
          summary: 'The captures and the settlement of {{ $labels.provider }} differ in {{ $labels.currency }}'
          runbook: docs/runbook.md#legatosettlementgap

      - alert: LegatoReconciliationNotRunning
        expr: min(legato_reconciliation_age) > 26 * 3600
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: 'No scheduled reconciliation has finished for 26 hours'
          runbook: docs/runbook.md#legatoreconciliationnotrunning

  - name: legato-delivery
    rules:
      - alert: LegatoDeadLetters
        expr: max by (service) (legato_dead_letters_oldest_age) > 3600
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: '{{ $labels.service }} has a dead letter over an hour old'
          runbook: docs/runbook.md#legatodeadletters

      - alert: LegatoOutboxBehind
        expr: max by (service) (legato_outbox_oldest_age) > 20
        for: 5m
        labels: { severity: page }
        annotations:
          summary: '{{ $labels.service }} cannot publish to Kafka'
          runbook: docs/runbook.md#legatooutboxbehind

      - alert: LegatoParked
        expr: max by (service, kind) (legato_parked_count) > 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: '{{ $labels.service }} has parked a {{ $labels.kind }}'
          runbook: docs/runbook.md#legatoparked

      - alert: LegatoConsumerStalled
        expr: min by (service) (legato_consumer_stalled_age) > 20
        for: 5m
        labels: { severity: page }
        annotations:
          summary: '{{ $labels.service }} reads nothing from Kafka'
          runbook: docs/runbook.md#legatoconsumerstalled

      - alert: LegatoRecordsLost
        expr: max by (service) (legato_consumer_gaps) > 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: 'Kafka deleted records that {{ $labels.service }} had not read'
          runbook: docs/runbook.md#legatorecordslost

      - alert: LegatoConsumerBehind
        expr: max by (service, topic) (legato_consumer_lag) > 1000
        for: 10m
        labels: { severity: page }
        annotations:
          summary: '{{ $labels.service }} is {{ $value }} records behind on {{ $labels.topic }}'
          runbook: docs/runbook.md#legatoconsumerbehind

  - name: legato-providers
    rules:
      - alert: LegatoProviderErrors
        expr: |
          sum by (provider) (rate(legato_provider_duration_count{result=~"unknown|not_executed"}[5m]))
          / sum by (provider) (rate(legato_provider_duration_count[5m])) > 0.05
        for: 5m
        labels: { severity: page }
        annotations:
          summary: 'Over 5% of the calls to {{ $labels.provider }} fail'
          runbook: docs/runbook.md#legatoprovidererrors

      - alert: LegatoProviderSlow
        expr: histogram_quantile(0.95, sum by (provider, le) (rate(legato_provider_duration_bucket[5m]))) > 5
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: 'Over 5% of the calls to {{ $labels.provider }} take over 5 seconds'
          runbook: docs/runbook.md#legatoproviderslow

  - name: legato-services
    rules:
      - alert: LegatoServiceDown
        expr: |
          absent(legato_outbox_oldest_age{service="session"})
          or absent(legato_outbox_oldest_age{service="leg-psp"})
          or absent(legato_outbox_oldest_age{service="gift-card"})
          or absent(legato_outbox_oldest_age{service="reconciliation"})
        for: 2m
        labels: { severity: page }
        annotations:
          summary: 'No replica of {{ $labels.service }} is reporting'
          runbook: docs/runbook.md#legatoservicedown

      - alert: LegatoReplicaDown
        expr: up{job="legato"} == 0
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: '{{ $labels.instance }} cannot be scraped'
          runbook: docs/runbook.md#legatoreplicadown

      - alert: LegatoGaugesStale
        expr: max by (instance) (legato_gauges_stale) > 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: '{{ $labels.instance }} cannot read its database'
          runbook: docs/runbook.md#legatogaugesstale
