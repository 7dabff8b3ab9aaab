package dev.engram4j.stubs;

import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A provider's chat endpoint, whose model thinks before each of its scripted replies. */
public abstract class ChatStub extends StubServer {
  /** A word that is in every thought, and in nothing else. */
  public static final String THOUGHT = "Pondering";

  /** The tool that the model calls, with the integer argument {@code room}. */
  public static final String TOOL = "check";

  /**
   * One reply of the model.
   *
   * @param number tells its thought, signature and call from those of other replies
   * @param parts the text, in as many parts as the wire format allows
   */
  record Reply(int number, List<String> parts, boolean callsTool) {
    String thought() {
      return THOUGHT + " over reply " + number + ".";
    }

    String text() {
      return String.join("", parts);
    }

    /** Returns the text as a local model gives it, if no server takes its thought out. */
    String taggedText() {
      return "<think>\n" + thought() + "\n</think>\n\n" + text();
    }

    JsonNode arguments() {
      return object().put("room", 100 + number);
    }
  }

  private final Queue<Reply> script = new ConcurrentLinkedQueue<>();
  private final AtomicInteger replies = new AtomicInteger();

  ChatStub() {}

  /** Queues an answer. With nothing queued, the answer is "Noted." */
  public void willAnswer(String... parts) {
    script.add(new Reply(replies.incrementAndGet(), List.of(parts), false));
  }

  /** Queues a call of {@link #TOOL}, after any words that announce it. */
  public void willCallTool(String... parts) {
    script.add(new Reply(replies.incrementAndGet(), List.of(parts), true));
  }

  Reply nextReply() {
    return requireNonNullElseGet(
        script.poll(), () -> new Reply(replies.incrementAndGet(), List.of("Noted."), false));
  }

  /** Cuts text into a stream's tokens, with no regard for words or tags. */
  static List<String> tokens(String text) {
    return Pattern.compile("(?s).{1,5}").matcher(text).results().map(m -> m.group()).toList();
  }

  static Body serverSentEvents(List<?> data) {
    return new Body(
        "text/event-stream",
        data.stream().map(event -> "data: " + event + "\n\n").collect(Collectors.joining()));
  }
}
