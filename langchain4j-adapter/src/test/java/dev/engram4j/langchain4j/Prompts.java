package dev.engram4j.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Reads prompts as a provider does. */
final class Prompts {
  private Prompts() {}

  /** One system message at most and first; roles alternate; each call has its results. */
  static void assertWellFormed(List<ChatMessage> prompt) {
    List<String> open = new ArrayList<>();
    StringBuilder roles = new StringBuilder();
    for (ChatMessage message : prompt) {
      if (message instanceof ToolExecutionResultMessage result) {
        assertThat(open.remove(result.id())).as("a call for each result in %s", prompt).isTrue();
        roles.append('t');
        continue;
      }
      assertThat(open).as("unanswered calls in %s", prompt).isEmpty();
      if (message instanceof AiMessage reply) {
        reply.toolExecutionRequests().forEach(call -> open.add(call.id()));
        roles.append(open.isEmpty() ? 'a' : 'c');
      } else {
        roles.append(message instanceof SystemMessage ? 's' : 'u');
      }
    }
    assertThat(open).as("unanswered calls in %s", prompt).isEmpty();
    assertThat(roles).as("the roles of %s", prompt).matches("s?(u((ct+)*a|(ct+)+))*u(ct+)*");
  }

  static String text(List<ChatMessage> messages) {
    return String.join("\n", texts(messages));
  }

  static List<String> texts(List<ChatMessage> messages) {
    return messages.stream().map(Prompts::text).toList();
  }

  static String text(ChatMessage message) {
    if (message instanceof UserMessage user) {
      return Messages.text(user);
    } else if (message instanceof ToolExecutionResultMessage result) {
      return result.text();
    }
    return message instanceof AiMessage reply
        ? Objects.toString(reply.text(), "")
        : ((SystemMessage) message).text();
  }
}
