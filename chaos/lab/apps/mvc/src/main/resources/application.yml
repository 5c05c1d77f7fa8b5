spring:
  application.name: mvc
  data.redis.url: ${REDIS_URL}
  threads.virtual.enabled: true

# Tomcat's default closes a connection after 100 requests, which no other build does.
server.tomcat.max-keep-alive-requests: -1

management:
  server.port: 8081
  endpoints.web.exposure.include: health,prometheus
  endpoint.health.probes.enabled: true
  tracing.sampling.probability: 0.1
