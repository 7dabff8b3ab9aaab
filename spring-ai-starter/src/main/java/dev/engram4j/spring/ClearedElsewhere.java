package dev.engram4j.spring;

import dev.engram4j.EngramException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.ai.chat.memory.ChatMemoryRepository;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.ai.chat.messages.Message;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Has memory follow when the application clears a conversation in a store of its own. Spring AI
 * tells nobody of that, and its classes are final, so each {@code MessageWindowChatMemory} bean is
 * given a repository that does.
 */
record ClearedElsewhere(ObjectProvider<ConversationScopes> scopes) implements BeanPostProcessor {
  private static final Logger log = LoggerFactory.getLogger(EngramChatMemory.class);
  private static final String FIELD = "chatMemoryRepository";

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof MessageWindowChatMemory) {
      DirectFieldAccessor fields = new DirectFieldAccessor(bean);
      if (fields.isReadableProperty(FIELD)
          && fields.getPropertyValue(FIELD) instanceof ChatMemoryRepository repository
          && !(repository instanceof EngramChatMemoryRepository)) {
        fields.setPropertyValue(FIELD, new Followed(repository, scopes));
      }
    }
    return bean;
  }

  private record Followed(
      ChatMemoryRepository repository, ObjectProvider<ConversationScopes> scopes)
      implements ChatMemoryRepository {
    @Override
    public List<String> findConversationIds() {
      return repository.findConversationIds();
    }

    @Override
    public List<Message> findByConversationId(String conversationId) {
      return repository.findByConversationId(conversationId);
    }

    @Override
    public void saveAll(String conversationId, List<Message> messages) {
      repository.saveAll(conversationId, messages);
    }

    @Override
    public void deleteByConversationId(String conversationId) {
      repository.deleteByConversationId(conversationId);
      try {
        scopes.getObject().clear(conversationId);
      } catch (EngramException e) {
        // The application's own delete has worked, and the next turn will find its window empty.
        log.warn(
            "A conversation was cleared, but is still in Engram4j's store. {}", e.getMessage());
      }
    }
  }
}
