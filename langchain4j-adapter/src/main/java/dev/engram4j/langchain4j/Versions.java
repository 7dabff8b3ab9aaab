package dev.engram4j.langchain4j;

import dev.langchain4j.data.message.Content;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.internal.CurrentInvocation;
import dev.langchain4j.observability.api.event.AiServiceEvent;
import dev.langchain4j.observability.api.event.ToolExecutedEvent;
import dev.langchain4j.observability.api.listener.AiServiceCancelledListener;
import dev.langchain4j.service.AiServices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The calls that not every supported LangChain4j has, each behind a check that it does. */
final class Versions {
  private static final boolean CURRENT_INVOCATION = hasCurrentInvocation();
  private static final boolean TOOL_ERRORS = has(ToolExecutedEvent.class, "isError");
  private static final boolean TOOL_CONTENTS = has(ToolExecutedEvent.class, "resultContents");
  private static final boolean RESULT_CONTENTS = has(ToolExecutionResultMessage.class, "contents");

  private static final boolean CANCELLATIONS =
      AiServiceEvent.class.getResource("AiServiceCancelledEvent.class") != null;

  private Versions() {}

  static @Nullable UUID currentInvocationId() {
    return CURRENT_INVOCATION ? CurrentInvocation.invocationId() : null;
  }

  /** Listens for cancelled calls, where LangChain4j tells of them. */
  static void onCancelled(AiServices<?> builder, Consumer<AiServiceEvent> listener) {
    if (CANCELLATIONS) {
      Cancellations.listenTo(builder, listener);
    }
  }

  /** Loaded only where its listener exists. */
  private static final class Cancellations {
    static void listenTo(AiServices<?> builder, Consumer<AiServiceEvent> listener) {
      builder.registerListener((AiServiceCancelledListener) listener::accept);
    }
  }

  static boolean failed(ToolExecutedEvent event) {
    try {
      return TOOL_ERRORS && event.isError();
    } catch (UnsupportedOperationException notReported) {
      return false;
    }
  }

  static String resultText(ToolExecutedEvent event) {
    return TOOL_CONTENTS
        ? Messages.text(event.resultContents())
        : Objects.toString(event.resultText(), "");
  }

  static String resultText(ToolExecutionResultMessage result) {
    return RESULT_CONTENTS ? Messages.text(result.contents()) : Objects.toString(result.text(), "");
  }

  /** Returns a result with another text, and with any pictures that it has. */
  static ToolExecutionResultMessage withText(ToolExecutionResultMessage result, String text) {
    ToolExecutionResultMessage.Builder copy =
        ToolExecutionResultMessage.builder()
            .id(result.id())
            .toolName(result.toolName())
            .isError(result.isError());
    if (!RESULT_CONTENTS) {
      return copy.text(text).build();
    }
    List<Content> contents = new ArrayList<>(List.of(TextContent.from(text)));
    result.contents().stream().filter(one -> !(one instanceof TextContent)).forEach(contents::add);
    return copy.contents(contents).attributes(result.attributes()).build();
  }

  private static boolean hasCurrentInvocation() {
    try {
      CurrentInvocation.invocationId();
      return true;
    } catch (LinkageError absent) {
      return false;
    }
  }

  private static boolean has(Class<?> type, String method) {
    return Arrays.stream(type.getMethods())
        .anyMatch(candidate -> candidate.getName().equals(method));
  }
}
