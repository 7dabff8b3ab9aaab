<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <filter class="ch.qos.logback.classic.filter.ThresholdFilter">
      <level>ERROR</level>
    </filter>
    <encoder>
      <pattern>%level %logger{0}: %message%n%ex{1}</pattern>
    </encoder>
  </appender>
  <logger name="dev.engram4j" level="INFO"/>
  <!-- It reports each failure that the tests provoke. -->
  <logger name="org.springframework" level="OFF"/>
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
