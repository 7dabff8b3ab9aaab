package dev.engram4j.internal.chat;

import static dev.engram4j.spi.chat.WindowMessage.Type.SYSTEM;
import static dev.engram4j.spi.chat.WindowMessage.Type.USER;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.spi.chat.MessageShape;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.WindowRules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs {@link Compaction} on a framework's messages, for each request of one turn. Thread-safe. */
final class RequestFitter {
  private final WindowLimit limit;
  private final ToIntFunction<String> counter;

  /** Each round of a tool loop sends the same texts again, and a real tokenizer is slow. */
  @GuardedBy("this")
  private final Map<String, Integer> counted = new HashMap<>();

  @GuardedBy("this")
  private final List<String> shortened = new ArrayList<>();

  /** How many messages of earlier turns are still sent, once some turn is not. */
  @GuardedBy("this")
  private int history = Integer.MAX_VALUE;

  RequestFitter(WindowLimit limit, ToIntFunction<String> counter) {
    this.limit = limit;
    this.counter = counter;
  }

  /**
   * Returns the messages to send.
   *
   * @param block what is added to the request afterwards, unless it is there already
   * @param withCure extends a tool's result in the last turn
   */
  synchronized <T> List<T> fit(
      List<T> messages, MessageShape<T> shape, String block, UnaryOperator<String> withCure) {
    List<PromptMessage> given = messages.stream().map(one -> PromptMessage.of(one, shape)).toList();
    List<WindowMessage.Type> types = given.stream().map(PromptMessage::type).toList();
    int question = shape.lastQuestion(messages);
    List<PromptMessage> whole = new ArrayList<>(given);
    whole
        .subList(question + 1, whole.size())
        .replaceAll(one -> one.withResults(one.results().stream().map(withCure).toList()));
    boolean hasBlock = given.stream().anyMatch(one -> one.text().contains(block));
    List<Compaction.Kept> kept =
        Compaction.fit(
            whole,
            limit,
            hasBlock ? 0 : count(block),
            this::count,
            one -> one.calledTools().contains(MemoryTools.SCRATCHPAD.name()));

    List<T> fitted = new ArrayList<>();
    List<String> changed = new ArrayList<>();
    for (Compaction.Kept one : kept) {
      T message = messages.get(one.index());
      List<String> results = given.get(one.index()).results();
      if (!one.results().equals(results)) {
        message = shape.withResults(message, one.results());
        changed.addAll(whole.get(one.index()).results());
      }
      fitted.add(message);
    }
    if (!changed.isEmpty()) {
      shortened.clear();
      shortened.addAll(changed);
    }
    int first =
        kept.stream()
            .mapToInt(Compaction.Kept::index)
            .filter(index -> types.get(index) != SYSTEM)
            .findFirst()
            .orElse(0);
    if (types.subList(0, first).contains(USER)) {
      history = question - first;
    }
    return fitted;
  }

  /** Returns the size to trim the stored window to, once a turn adds so many messages. */
  synchronized int windowSize(long added) {
    return (int) Math.min(limit.messages(), history + added);
  }

  /** Returns the whole text of the results that were last sent in short. */
  synchronized Stream<String> shortened() {
    return List.copyOf(shortened).stream();
  }

  /** Returns the position from which a stored window's messages are in every request of a turn. */
  synchronized int lastingFrom(List<WindowMessage> stored) {
    List<Integer> positions = IntStream.range(0, stored.size()).boxed().toList();
    int trimmed =
        WindowRules.trim(positions, limit.messages(), at -> stored.get(at).type()).stream()
            .filter(at -> stored.get(at).type() != SYSTEM)
            .findFirst()
            .orElse(0);
    return Math.max(trimmed, Compaction.lastingFrom(stored, limit, this::count));
  }

  private synchronized int count(String text) {
    return counted.computeIfAbsent(text, counter::applyAsInt);
  }
}
