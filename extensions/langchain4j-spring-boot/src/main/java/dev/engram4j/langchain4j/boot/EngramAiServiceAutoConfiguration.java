package dev.engram4j.langchain4j.boot;

import dev.engram4j.Engram;
import dev.engram4j.boot.ChatProperties;
import dev.engram4j.boot.EngramConfiguration;
import dev.engram4j.boot.Login;
import dev.engram4j.langchain4j.LongTermMemory;
import dev.langchain4j.service.AiServices;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;

/**
 * Gives memory to every {@code @AiService} that is not marked {@link WithoutMemory}, unless {@code
 * engram4j.enabled} is false. Each bean gives way to one of the application's.
 */
@AutoConfiguration
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@ConditionalOnClass(AiServices.class)
@ConditionalOnProperty(name = "engram4j.enabled", havingValue = "true", matchIfMissing = true)
@Import(EngramConfiguration.class)
public final class EngramAiServiceAutoConfiguration {
  private static final Logger log = LoggerFactory.getLogger(EngramAiServiceAutoConfiguration.class);

  EngramAiServiceAutoConfiguration() {}

  @Bean
  static AiServicePostProcessor engramAiServicePostProcessor(BeanFactory beans) {
    return new AiServicePostProcessor(new ServiceSetup(beans));
  }

  @Bean
  LangChain4jModelAdapter engramLangChain4jModels() {
    return new LangChain4jModelAdapter();
  }

  @Bean
  @ConditionalOnMissingBean
  LongTermMemory engramLongTermMemory(
      Engram memory, ChatProperties properties, ObjectProvider<ScopeResolver> resolvers) {
    LongTermMemory settings =
        LongTermMemory.of(memory).keepStoppedStreams(properties.keepStoppedStreams());
    // LangChain4j needs a window for @MemoryId, so 0 gives the smallest: the latest turn.
    settings =
        properties
            .windowSize()
            .map(size -> Math.max(size, 1))
            .map(settings::window)
            .orElse(settings);
    settings = properties.windowTokens().map(settings::windowTokens).orElse(settings);
    settings = properties.defaultUser().map(settings::defaultUser).orElse(settings);
    ScopeResolver resolver = resolvers.getIfAvailable(() -> memoryId -> Optional.empty());
    ScopeResolver login =
        properties.usersFromSecurity() ? new SignedInUsers() : memoryId -> Optional.empty();
    log.info(
        "Engram4j gives memory to each @AiService that is not marked @WithoutMemory. A call that names a"
            + " user, by a MemoryScope or a resolver, has that user's memory. One whose @MemoryId names only a conversation {}",
        properties.describeUnnamedCalls());
    return settings
        .principal(() -> Login.current().userId())
        .scopeResolver(
            memoryId -> resolver.resolve(memoryId).or(() -> login.resolve(memoryId)).orElse(null));
  }
}
