apiVersion: 1
providers:
  - name: gridhunt
    type: file
    options:
      path: /etc/grafana/dashboards
