# Ports must match the firewall rules.
region: eu-north
notice: |
  Deploys pause on Fridays.
  Ask the owner before restarting.
services:
  - name: gateway
    port: 8080
    memory: 512
    owner: Amara Okafor
  - name: billing
    port: 8131
    memory: 768
    owner: Bo Lindqvist
  - name: search
    port: 9200
    memory: 4096  # holds the whole index
    owner: Carmen Ruiz
  - name: mailer
    port: 2525
    memory: 128
    owner: Dev Patel
  - name: ledger
    port: 8417
    memory: 1024
    owner: Elif Kaya
  - name: uploads
    port: 8562
    memory: 640
    owner: Finn Murphy
  - name: reports
    port: 8693
    memory: 2048
    owner: Grace Tan
  - name: catalog
    port: 8744
    memory: 896
    owner: Hugo Moreau
  - name: sessions
    port: 6379
    memory: 256
    owner: Ines Costa
