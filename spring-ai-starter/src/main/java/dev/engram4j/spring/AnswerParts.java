package dev.engram4j.spring;

import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.model.tool.ToolExecutionResult;

/**
 * Puts one answer together from a response's generations or a stream's chunks, leaving out
 * alternative answers, and reasoning that is no part of its own. Spring AI's own aggregator reads
 * only the first generation of a chunk, and takes thoughts for speech. Thread-safe.
 */
final class AnswerParts {
  /** Where clients number the alternatives, if a call asked for several. */
  private static final List<String> CHOICE_KEYS = List.of("index", "choiceIndex", "candidateIndex");

  @GuardedBy("this")
  private final StreamedParts parts = new StreamedParts();

  @GuardedBy("this")
  private final Map<String, Object> metadata = new HashMap<>();

  @GuardedBy("this")
  private @Nullable StringBuilder deepSeekReasoning;

  @GuardedBy("this")
  private boolean answered;

  @GuardedBy("this")
  private boolean hasText;

  /** Adds a whole response. */
  AnswerParts addResponse(@Nullable ChatResponse response) {
    return add(response, false);
  }

  /** Adds the next chunk of a stream. */
  AnswerParts addChunk(@Nullable ChatResponse chunk) {
    return add(chunk, true);
  }

  /** Returns the answer so far; empty if there has been no generation. */
  synchronized Optional<AssistantMessage> answer() {
    if (!answered) {
      return Optional.empty();
    }
    List<Part> all = parts.parts();
    // Where text is no part, an answer without any has an empty one.
    boolean needsText = all.isEmpty() || (!NativeParts.EXIST && !hasText);
    AssistantMessage whole =
        Messages.assistant(needsText ? PartTexts.gather(all, "") : all, new HashMap<>(metadata));
    return Optional.of(
        deepSeekReasoning == null
            ? whole
            : DeepSeekMessages.withReasoning(whole, deepSeekReasoning.toString()));
  }

  private synchronized AnswerParts add(@Nullable ChatResponse response, boolean isChunk) {
    if (response == null) {
      return this;
    }
    for (Generation generation : response.getResults()) {
      answered = true;
      AssistantMessage output = generation.getOutput();
      boolean isThought =
          isChunk ? Reasoning.isThoughtChunk(output) : Reasoning.isMarkedAsThought(output);
      if (!isThought && !isAlternative(output)) {
        String id = requireNonNullElse(response.getMetadata().getId(), "");
        for (Part part : partsOf(generation)) {
          if (isChunk) {
            parts.addPiece(part, id);
          } else {
            parts.addWhole(part);
          }
        }
        note(output);
      }
    }
    return this;
  }

  @GuardedBy("this")
  private List<Part> partsOf(Generation generation) {
    AssistantMessage output = generation.getOutput();
    boolean isToolResult =
        ToolExecutionResult.FINISH_REASON.equals(generation.getMetadata().getFinishReason());
    String text = (isToolResult && hasText ? "\n" : "") + Reasoning.delivered(output);
    return PartTexts.replace(Messages.parts(output), text);
  }

  @GuardedBy("this")
  private void note(AssistantMessage output) {
    hasText |= !Reasoning.delivered(output).isEmpty();
    metadata.putAll(Reasoning.ownMetadata(output));
    String reasoning = DeepSeekMessages.reasoningOf(output);
    if (reasoning != null) {
      deepSeekReasoning =
          deepSeekReasoning == null
              ? new StringBuilder(reasoning)
              : deepSeekReasoning.append(reasoning);
    }
  }

  private static boolean isAlternative(AssistantMessage output) {
    return CHOICE_KEYS.stream()
        .anyMatch(key -> output.getMetadata().get(key) instanceof Number n && n.intValue() > 0);
  }
}
