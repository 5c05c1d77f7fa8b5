<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>ballast</groupId>
    <artifactId>platform</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../platform/pom.xml</relativePath>
  </parent>

  <artifactId>faults</artifactId>
  <description>Routes with deliberate faults, which the drills load beside a service's own jar.</description>

  <dependencies>
    <dependency>
      <groupId>ballast</groupId>
      <artifactId>ballast-defaults</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
