package dev.engram4j.boot;

import dev.engram4j.Engram;
import dev.engram4j.spi.LanguageModel;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/**
 * Opens the memory that the {@code engram4j.*} properties describe, with its health indicator and
 * metrics. Each bean gives way to one of the application's.
 *
 * <p>A starter's auto-configuration imports this, so an application that excludes its starters'
 * auto-configurations opens no memory.
 */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties({EngramProperties.class, ChatProperties.class})
@Import(HealthConfiguration.class)
public final class EngramConfiguration {
  EngramConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  Engram engram(EngramProperties properties, BeanFactory beans) {
    return new EngramFactory(properties, beans).open();
  }

  @Bean
  @ConditionalOnMissingBean(LanguageModel.class)
  @ConditionalOnProperty(name = "engram4j.extractor", havingValue = "model")
  LazyLanguageModel engramLanguageModel(EngramProperties properties, BeanFactory beans) {
    String name = EngramFactory.text(properties.modelName()).orElse(null);
    return new LazyLanguageModel(new ApplicationModels(beans), name);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "io.micrometer.core.instrument.binder.MeterBinder")
  static final class MetricsConfiguration {
    @Bean
    @ConditionalOnMissingBean(name = "engramMetrics")
    EngramMetrics engramMetrics() {
      return new EngramMetrics();
    }
  }
}
