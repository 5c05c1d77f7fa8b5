spring:
  application.name: stock
  data.redis.url: ${REDIS_URL}
  reactor.context-propagation: auto

management:
  server.port: 8081
  endpoints.web.exposure.include: health,prometheus
  endpoint.health.probes.enabled: true
  tracing.sampling.probability: 0.1
