package dev.engram4j.boot;

import dev.engram4j.Engram;
import dev.engram4j.admin.Admin;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.contributor.AbstractHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Reports whether the store answers. Boot 4 moved the health types, so each line has its own. */
@Configuration(proxyBeanMethods = false)
final class HealthConfiguration {
  private static final String BEAN = "engram4jHealthIndicator";
  private static final String ENABLED =
      "${management.health.engram4j.enabled:${management.health.defaults.enabled:true}}";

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
          Admin admin = memory.admin();
          health.up().withDetail("store", admin.location());
          admin.ping();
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
          Admin admin = memory.admin();
          health.up().withDetail("store", admin.location());
          admin.ping();
        }
      };
    }
  }
}
