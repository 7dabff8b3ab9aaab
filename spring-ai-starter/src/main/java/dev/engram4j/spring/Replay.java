package dev.engram4j.spring;

import dev.engram4j.spi.chat.ReplayGuard;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.util.StringUtils;

/**
 * The last step of each request in one call: it places the block, and drops what the provider would
 * refuse.
 */
final class Replay {
  private final ReplayGuard<Message> guard = ReplayGuard.ofRequests(Reasoning::removeFrom);
  private final BlockPlacement placement;
  private final boolean isInnermost;

  /**
   * Starts a call.
   *
   * @param isInnermost false if advisors that look for the question, as RAG does, are yet to run
   */
  Replay(BlockPlacement placement, boolean isInnermost) {
    this.placement = placement;
    this.isInnermost = isInnermost;
  }

  /**
   * Returns a prompt that is safe to send, however its earlier messages were edited.
   *
   * @param block empty if there is none
   */
  Prompt prepare(Prompt prompt, String block) {
    List<Message> messages =
        (block.isEmpty() ? prompt : withBlock(prompt, block)).getInstructions();
    if (BedrockRounds.areRefused(prompt.getOptions())) {
      messages = BedrockRounds.removeFrom(messages);
    }
    // A window may hold a thought as a message of its own: the stock advisor saves each generation.
    List<Message> spoken =
        messages.stream()
            .filter(message -> !Reasoning.isThought(message))
            .map(message -> DeepSeekMessages.completed(message, prompt.getOptions()))
            .toList();
    return new Prompt(
        PromptSeal.check(spoken, guard.apply(spoken), prompt.getOptions()), prompt.getOptions());
  }

  private Prompt withBlock(Prompt prompt, String block) {
    if (placement == BlockPlacement.SYSTEM) {
      return prompt.augmentSystemMessage(
          system -> system.mutate().text(paragraphs(system.getText(), block)).build());
    }
    return RagPrompts.withBlock(prompt, block)
        .orElseGet(
            () ->
                isInnermost && BlockExchange.suits(prompt)
                    ? BlockExchange.addTo(prompt, block)
                    : prompt.augmentUserMessage(user -> withBlock(user, block)));
  }

  /** Spring AI 2.1's own {@code mutate().text(...)} would merge the text parts around a picture. */
  private static UserMessage withBlock(UserMessage user, String block) {
    return Messages.user(
        PartTexts.replace(Messages.parts(user), paragraphs(block, user.getText())),
        user.getMetadata());
  }

  private static String paragraphs(@Nullable String first, @Nullable String second) {
    return Stream.of(first, second)
        .filter(StringUtils::hasLength)
        .collect(Collectors.joining("\n\n"));
  }
}
