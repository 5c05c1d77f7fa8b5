# What the starter sets in Spring. An application overrides any of it in application.yml.
# The defaults under ballast.* are in the ballast.internal.settings package.

ballast.redis.url: ${REDIS_URL}

management:
  # A port of its own, so that it can have a loop of its own.
  server.port: 8081
  endpoints.web.exposure.include: health,info,prometheus,diagnosis
  # The alerts and the dashboard tell services apart by this, so that they need not know any name.
  metrics.tags.application: ${spring.application.name:application}
  # Buckets keep their exemplars. One on a count makes Prometheus 2.42, Debian 12's, refuse the whole scrape.
  prometheus.metrics.export.properties:
    "[io.prometheus.exporter.exemplarsOnAllMetricTypes]": false
  # The tags are route templates, so their number is bounded by the code. Boot would drop routes past 100.
  metrics.web.server.max-uri-tags: 10000
