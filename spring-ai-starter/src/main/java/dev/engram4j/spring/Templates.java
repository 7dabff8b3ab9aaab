package dev.engram4j.spring;

import dev.engram4j.spi.chat.UserWords;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.DefaultChatClient;
import org.springframework.ai.template.TemplateRenderer;

/** Notes what a client fills its templates with. Advisors are shown only the finished text. */
record Templates(TemplateRenderer renderer) implements TemplateRenderer {
  /** By the text that was rendered, for as long as a request holds it. */
  private static final Map<String, Map<String, String>> VARIABLES =
      Collections.synchronizedMap(new WeakHashMap<>());

  static ChatClient.Builder watch(ChatClient.Builder client) {
    return client.build().prompt()
                instanceof DefaultChatClient.DefaultChatClientRequestSpec defaults
            && !(defaults.getTemplateRenderer() instanceof Templates)
        ? client.defaultTemplateRenderer(new Templates(defaults.getTemplateRenderer()))
        : client;
  }

  /**
   * Returns the user's part of a message.
   *
   * @param written the message as the caller made it, before any advisor
   */
  static UserWords wordsIn(String message, String written) {
    Map<String, String> variables = VARIABLES.get(written);
    return variables == null ? UserWords.of(message) : UserWords.in(written, variables);
  }

  @Override
  public String apply(String template, Map<String, ? extends @Nullable Object> variables) {
    String rendered = renderer.apply(template, variables);
    if (!rendered.equals(template)) {
      Map<String, String> values = new HashMap<>();
      // Copies, since an entry whose value holds its weak key would stay for ever.
      variables.forEach(
          (name, value) -> values.put(name, String.valueOf(String.valueOf(value).toCharArray())));
      synchronized (VARIABLES) {
        VARIABLES.remove(rendered); // Or the entry would last only as long as an earlier request.
        VARIABLES.put(rendered, values);
      }
    }
    return rendered;
  }
}
