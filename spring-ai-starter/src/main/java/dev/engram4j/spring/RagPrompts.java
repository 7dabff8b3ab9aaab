package dev.engram4j.spring;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.ai.chat.prompt.Prompt;

/** The two things that Spring AI's stock RAG templates tell a model, which bear on memory. */
final class RagPrompts {
  /** After this come the documents, and then the order to use no other knowledge. */
  private static final Pattern CONTEXT =
      Pattern.compile("Context information is below.*\\R+-{5,}\\R");

  private static final String REFUSAL = "The user query is outside your knowledge base.";

  private RagPrompts() {}

  /** Returns the prompt with the block among its documents, if it has a place for those. */
  static Optional<Prompt> withBlock(Prompt prompt, String block) {
    String text = requireNonNullElse(prompt.getUserMessage().getText(), "");
    Matcher context = CONTEXT.matcher(text);
    if (!context.find()) {
      return Optional.empty();
    }
    String briefed =
        text.substring(0, context.end()) + block + "\n" + text.substring(context.end());
    return Optional.of(prompt.augmentUserMessage(user -> user.mutate().text(briefed).build()));
  }

  /** Returns whether a message stands in for a question that found no documents. */
  static boolean refuses(String message) {
    return message.lines().anyMatch(REFUSAL::equals);
  }
}
