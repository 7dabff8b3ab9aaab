package dev.engram4j.spring;

import dev.engram4j.Engram;
import dev.engram4j.boot.ChatProperties;
import dev.engram4j.boot.EngramConfiguration;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.Identity;
import dev.engram4j.spi.chat.WindowLimit;
import io.micrometer.observation.ObservationRegistry;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.ChatMemoryRepository;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/**
 * Gives memory to every injected {@code ChatClient.Builder}, unless {@code engram4j.enabled} is
 * false. Each bean gives way to one of the application's.
 */
// Last in order, so that a repository that the application chose by its starter is there first, and
// yet before Spring AI's fallback, which keeps windows on the heap.
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@AutoConfiguration(
    beforeName =
        "org.springframework.ai.model.chat.memory.autoconfigure.ChatMemoryAutoConfiguration")
@ConditionalOnClass(ChatClient.class)
@ConditionalOnProperty(name = "engram4j.enabled", havingValue = "true", matchIfMissing = true)
@EnableConfigurationProperties(PlacementProperties.class)
@Import({EngramConfiguration.class, ChatClientConfiguration.class})
public final class EngramAutoConfiguration {
  private static final Logger log = LoggerFactory.getLogger(EngramAutoConfiguration.class);

  private final ChatProperties properties;

  EngramAutoConfiguration(ChatProperties properties) {
    this.properties = properties;
  }

  @Bean
  static ClearedElsewhere engramClearedElsewhere(ObjectProvider<ConversationScopes> scopes) {
    return new ClearedElsewhere(scopes);
  }

  @Bean
  ConversationScopes engramConversationScopes(Engram memory) {
    return new ConversationScopes(
        Chat.of(memory),
        new Identity(EngramAdvisor.ADVICE),
        properties.defaultUser().orElse(null),
        properties.usersFromSecurity());
  }

  @Bean
  @Order(0) // Before another starter's, so that adding one does not change the store's embedder.
  static SpringAiModels engramSpringAiModels() {
    return new SpringAiModels();
  }

  @Bean
  @ConditionalOnMissingBean
  EngramAdvisor engramAdvisor(
      Engram memory,
      ConversationScopes scopes,
      PlacementProperties recall,
      ObjectProvider<UserResolver> users,
      ObjectProvider<CallerResolver> callers,
      ObjectProvider<ObservationRegistry> observations) {
    EngramAdvisor.Builder advisor = EngramAdvisor.builder(memory).identity(scopes.identity());
    advisor
        .keepStoppedStreams(properties.keepStoppedStreams())
        .usersFromSecurity(properties.usersFromSecurity())
        .tools(ToolAccess.valueOf(properties.tools().name()))
        .blockPlacement(recall.placement());
    properties.windowSize().ifPresent(advisor::windowSize);
    properties.windowTokens().ifPresent(advisor::windowTokens);
    properties.defaultUser().ifPresent(advisor::defaultUser);
    users.ifAvailable(advisor::userResolver);
    callers.ifAvailable(advisor::callerResolver);
    observations.ifUnique(advisor::observationRegistry);
    log.info(
        "Engram4j gives memory to each ChatClient from the injected builder, unless it passes {}=false."
            + " A call that names a user, by {} or a resolver, has that user's memory. One that names only a conversation {}",
        EngramParams.MEMORY,
        EngramParams.USER_ID,
        properties.describeUnnamedCalls());
    return advisor.build();
  }

  @Bean
  @ConditionalOnMissingBean(ChatMemoryRepository.class)
  EngramChatMemoryRepository engramChatMemoryRepository(ConversationScopes scopes) {
    return new EngramChatMemoryRepository(scopes.chat().windows(), scopes);
  }

  @Bean
  @ConditionalOnBean(EngramChatMemoryRepository.class)
  @ConditionalOnMissingBean(ChatMemory.class)
  EngramChatMemory engramChatMemory(ConversationScopes scopes) {
    return new EngramChatMemory(
        scopes, properties.windowSize().orElse(WindowLimit.defaults().messages()));
  }
}
