server:
  address: 127.0.0.1
  port: 0
  server-header: bookshop
  compression.enabled: true
  request.header.forwarded: { strategy: framework, naming: x-forwarded }
  reactive.session.cookie: { name: BASKET, same-site: strict }

spring:
  main.banner-mode: "off"
  jackson.property-naming-strategy: SNAKE_CASE
  webflux:
    base-path: /shop
    apiversion: { use.header: API-Version, default: 1, supported: "1,2" }
    format.date: dd.MM.yyyy
    hiddenmethod.filter.enabled: true
    multipart: { max-parts: 3, max-in-memory-size: 1KB }
  web.resources:
    add-mappings: true
    static-locations: classpath:/bookshop/
    cache.cachecontrol.max-age: 1h

management:
  server: { address: 127.0.0.1, port: 0, base-path: /manage }
  endpoints.web:
    exposure.include: health,info,loggers,httpexchanges,metrics,env,shelves
    cors.allowed-origins: https://admin.example
  info.env.enabled: true
  endpoint.health:
    probes.add-additional-paths: true
    group.stock: { include: warehouse, show-details: always, additional-path: "server:/stock" }
  tracing.baggage: { remote-fields: tenant, correlation.fields: tenant }

info.shop: books
