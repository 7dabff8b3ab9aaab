package dev.engram4j.langchain4j;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.observability.api.event.OutputGuardrailExecutedEvent;
import dev.langchain4j.service.Result;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a call has answered so far, from whichever of its events tells. Thread-safe. */
final class Reply {
  /** The text of the model's last answer, after any guardrail. */
  @GuardedBy("this")
  private @Nullable String text;

  @GuardedBy("this")
  private final StringBuilder streamed = new StringBuilder();

  /** What the last round's tools returned, which is the answer if they return at once. */
  @GuardedBy("this")
  private final List<String> results = new ArrayList<>();

  /** Returns a reply's text as a guardrail has left it. */
  static @Nullable String after(OutputGuardrailExecutedEvent event) {
    return event.result().hasRewrittenResult()
        ? event.result().successfulText()
        : event.request().responseFromLLM().aiMessage().text();
  }

  /** Returns whether a service's result is an object that was parsed from the reply. */
  static boolean isData(@Nullable Object result) {
    Object content = unwrap(result);
    return content != null && !(content instanceof String || content instanceof AiMessage);
  }

  synchronized void responded(AiMessage message) {
    results.clear();
    text = answerIn(message);
  }

  synchronized void guarded(OutputGuardrailExecutedEvent event) {
    text = after(event);
  }

  synchronized void toolReturned(String result) {
    results.add(result);
  }

  synchronized void streamed(String piece) {
    streamed.append(piece);
  }

  synchronized String streamedSoFar() {
    return streamed.toString();
  }

  /** Returns the model's answer as it was delivered, given what the service method returns. */
  synchronized @Nullable String delivered(@Nullable Object result) {
    Object content = unwrap(result);
    if (content instanceof AiMessage message) {
      return answerIn(message);
    }
    return content instanceof String returned ? returned : text;
  }

  synchronized String ofTools() {
    return String.join("\n", results);
  }

  synchronized void reset() {
    text = null;
    streamed.setLength(0);
  }

  private static @Nullable Object unwrap(@Nullable Object result) {
    if (result instanceof Result<?> wrapped) {
      return unwrap(wrapped.content());
    } else if (result instanceof Response<?> wrapped) {
      return unwrap(wrapped.content());
    }
    return result instanceof ChatResponse response ? response.aiMessage() : result;
  }

  private static @Nullable String answerIn(AiMessage message) {
    return message.hasToolExecutionRequests() ? null : message.text();
  }
}
