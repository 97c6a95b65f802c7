# Example alert rules. They take the hubs' scrape job to be called "fallwatch".
groups:
  - name: fallwatch
    rules:
      - alert: FallwatchAlarm
        expr: (fallwatch_alarm == 1 unless fallwatch_test == 1) * on (instance) group_left (room) fallwatch_info
        labels: {severity: critical}
        annotations: {summary: "Someone needs help in {{ $labels.room }}"}
      - alert: FallwatchUnanswered
        expr: (fallwatch_alarm == 1 unless fallwatch_acknowledged == 1) * on (instance) group_left (room) fallwatch_info
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Nobody has answered the alarm in {{ $labels.room }}"}
      - alert: FallwatchDead
        expr: up{job="fallwatch"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The hub at {{ $labels.instance }} does not answer"}
      - alert: FallwatchNotWatching
        expr: (fallwatch_watching == 0) * on (instance) group_left (room) fallwatch_info
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.room }} is not being watched"}
      - alert: FallwatchTrouble
        expr: (fallwatch_trouble == 1) * on (instance) group_left (room) fallwatch_info
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.room }} has trouble: {{ $labels.trouble }}"}
      - alert: FallwatchContactFailing
        expr: (fallwatch_contact_failing == 1) * on (instance) group_left (room) fallwatch_info
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "Contact {{ $labels.contact }} of {{ $labels.room }} cannot be reached"}
