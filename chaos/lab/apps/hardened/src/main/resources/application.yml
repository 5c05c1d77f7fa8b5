# No tuning here: the scenarios judge the defaults that Ballast ships.
spring.application.name: hardened

ballast.upstreams:
  directory.url: ${DIRECTORY_URL}
  other.url: ${OTHER_URL:${DIRECTORY_URL}}

# In a fork, a database driver may be on this class path too, with no database to go with it.
spring.autoconfigure.exclude:
  - org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration
  - org.springframework.boot.r2dbc.autoconfigure.R2dbcAutoConfiguration
