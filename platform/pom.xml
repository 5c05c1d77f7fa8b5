<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>ballast</groupId>
    <artifactId>parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>platform</artifactId>
  <packaging>pom</packaging>
  <description>The parent of Ballast's own modules. A fork compiles them, and leaves their checks to the template.</description>

  <properties>
    <resilience4j.version>2.4.0</resilience4j.version>
    <archunit.version>1.5.1</archunit.version>
    <!-- Whether each test class is checked for blocking calls and leaked buffers. -->
    <hygiene>true</hygiene>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <configuration>
            <systemPropertyVariables>
              <junit.jupiter.extensions.autodetection.enabled>${hygiene}</junit.jupiter.extensions.autodetection.enabled>
              <junit.jupiter.execution.timeout.default>2m</junit.jupiter.execution.timeout.default>
            </systemPropertyVariables>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-source-plugin</artifactId>
          <executions>
            <execution>
              <phase>verify</phase>
              <goals>
                <goal>jar-no-fork</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <configuration>
            <excludePackageNames>ballast.internal.*:ballast.autoconfigure:ballast.autoconfigure.*</excludePackageNames>
            <doclint>all,-missing</doclint>
            <quiet>true</quiet>
          </configuration>
          <executions>
            <execution>
              <phase>verify</phase>
              <goals>
                <goal>jar</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <profile>
      <id>fork</id>
      <activation>
        <file>
          <!-- ops/fork moves it. -->
          <missing>${maven.multiModuleProjectDirectory}/service/src/main/java/com/example/service/Application.java</missing>
        </file>
      </activation>
      <properties>
        <maven.test.skip>true</maven.test.skip>
        <maven.javadoc.skip>true</maven.javadoc.skip>
        <spotless.check.skip>true</spotless.check.skip>
        <error-prone.options>-XepExcludedPaths:.*</error-prone.options>
      </properties>
    </profile>
  </profiles>
</project>
