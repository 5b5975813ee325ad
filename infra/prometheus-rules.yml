# Alerting rules for Prometheus. They expect a scrape job called `citewell`, on `admin_listen`.
groups:
  - name: citewell
    rules:
      - alert: CitewellDown
        expr: up{job="citewell"} == 0 or citewell_store_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Citewell isn't running, or can't use its database.
      - alert: CitewellSourceWithheld
        expr: citewell_source_withheld == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Nothing is answered from the source {{ $labels.source }}. Run citewell doctor.
      - alert: CitewellRecallFailing
        expr: citewell_fault{kind="recall_failing"} == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: An answer that should have been taken back still stands. The console's overview says which.
      - alert: CitewellConfigurationRefused
        expr: citewell_fault{kind="configuration_refused"} == 1
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: The changed configuration is refused, and a restart would fail. Run citewell doctor.
      - alert: CitewellCredentialRefused
        expr: citewell_fault{kind="credential_refused"} == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Microsoft Entra refuses Citewell's credential. Renew it, and restart.
      - alert: CitewellCertificateEnding
        expr: citewell_fault{kind="certificate_ending"} == 1
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: Citewell's certificate ends within 30 days.
      - alert: CitewellLanguageModelFailing
        expr: citewell_fault{kind="language_model_failing"} == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The language model is failing, and the local engine answers in its place.
      - alert: CitewellDiskNearlyFull
        expr: citewell_fault{kind="disk_nearly_full"} == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The disk that holds state_dir is nearly full.
