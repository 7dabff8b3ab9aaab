package dev.engram4j.boot;

import dev.engram4j.Engram;
import dev.engram4j.EngramException;
import java.util.Optional;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.contributor.AbstractHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Reports whether the store answers. An outage is not {@code DOWN}, for which a platform would
 * restart the application and so lose the turns that wait. Boot 4 moved the health types, so each
 * line has its own.
 */
@Configuration(proxyBeanMethods = false)
final class HealthConfiguration {
  private static final String BEAN = "engram4jHealthIndicator";
  private static final String ENABLED =
      "${management.health.engram4j.enabled:${management.health.defaults.enabled:true}}";

  /** Boot leaves a status that it does not know out of the application's own. */
  private static final String DEGRADED = "DEGRADED";

  /** Waits no longer than a turn would, since a late answer fails a probe too. */
  private static Optional<String> faultOf(Engram memory) {
    try {
      return memory
          .chat()
          .byDeadline(() -> ping(memory))
          .orElse(Optional.of("The store does not answer."));
    } catch (EngramException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  private static Optional<String> ping(Engram memory) {
    try {
      memory.admin().ping();
      return Optional.empty();
    } catch (EngramException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
  @ConditionalOnExpression(ENABLED)
  static final class Boot4 {
    @Bean(BEAN)
    @ConditionalOnMissingBean(name = BEAN)
    HealthIndicator indicator(Engram memory) {
      return new AbstractHealthIndicator() {
        @Override
        protected void doHealthCheck(Health.Builder health) {
          Optional<String> fault = faultOf(memory);
          health
              .status(fault.isEmpty() ? "UP" : DEGRADED)
              .withDetail("store", memory.admin().location());
          fault.ifPresent(cause -> health.withDetail("error", cause));
        }
      };
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
  @ConditionalOnExpression(ENABLED)
  static final class Boot3 {
    @Bean(BEAN)
    @ConditionalOnMissingBean(name = BEAN)
    org.springframework.boot.actuate.health.HealthIndicator indicator(Engram memory) {
      return new org.springframework.boot.actuate.health.AbstractHealthIndicator() {
        @Override
        protected void doHealthCheck(
            org.springframework.boot.actuate.health.Health.Builder health) {
          Optional<String> fault = faultOf(memory);
          health
              .status(fault.isEmpty() ? "UP" : DEGRADED)
              .withDetail("store", memory.admin().location());
          fault.ifPresent(cause -> health.withDetail("error", cause));
        }
      };
    }
  }
}
