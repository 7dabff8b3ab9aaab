package dev.engram4j.internal.chat;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.MemoryScope;
import dev.engram4j.Turn;
import dev.engram4j.internal.memory.Recorder;
import dev.engram4j.internal.memory.TurnHandle;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.WindowRules;
import dev.engram4j.spi.chat.Windows;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The windows of temporary chats. They are on this instance's heap alone, and each is named by its
 * tenant, owner, agent and conversation, so no two users share one. Thread-safe.
 */
final class TemporaryWindows implements Windows {
  static final Duration MAX_IDLE = Duration.ofHours(1);

  /** What all windows together may hold. Beyond it the least used are dropped. */
  static final long MAX_CHARS = 16_000_000;

  /** Stands for a message's objects, so that many short ones are bounded too. */
  private static final int OVERHEAD_CHARS = 200;

  private final Cache<MemoryScope, List<SentMessage>> windows;

  TemporaryWindows(Clock clock) {
    windows =
        Caffeine.newBuilder()
            .ticker(() -> TimeUnit.MILLISECONDS.toNanos(clock.millis()))
            .executor(Runnable::run)
            .expireAfterAccess(MAX_IDLE)
            .maximumWeight(MAX_CHARS)
            .weigher(TemporaryWindows::weigh)
            .build();
  }

  @Override
  public List<WindowMessage> read(MemoryScope conversation) {
    return held(conversation).stream().map(SentMessage::message).toList();
  }

  @Override
  public void replace(MemoryScope conversation, List<WindowMessage> messages) {
    edit(conversation, held -> ofTurn(messages, null));
  }

  @Override
  public void append(MemoryScope conversation, List<WindowMessage> messages, int maxMessages) {
    edit(conversation, held -> joined(held, ofTurn(messages, null), maxMessages));
  }

  @Override
  public void clear(MemoryScope conversation) {
    windows.invalidate(Scopes.requireConversation(conversation));
  }

  @Override
  public void evict(MemoryScope conversation) {
    clear(conversation);
  }

  @Override
  public List<MemoryScope> withId(String conversation) {
    return all().stream()
        .filter(one -> one.conversation().orElseThrow().equals(conversation))
        .toList();
  }

  @Override
  public void listById(MemoryScope conversation) {
    // All are found anyway.
  }

  @Override
  public boolean holdsTurns(MemoryScope conversation) {
    return windows.asMap().getOrDefault(conversation, List.of()).stream()
        .anyMatch(held -> held.turnId() != null);
  }

  @Override
  public boolean hasEpisodes(MemoryScope conversation) {
    return false;
  }

  @Override
  public List<MemoryScope> all() {
    return List.copyOf(windows.asMap().keySet());
  }

  /** Drops the windows of some conversations. */
  void erase(Predicate<MemoryScope> conversations) {
    windows.asMap().keySet().removeIf(conversations);
  }

  List<SentMessage> held(MemoryScope conversation) {
    return Objects.requireNonNullElse(
        windows.getIfPresent(Scopes.requireConversation(conversation)), List.of());
  }

  /** Keeps a turn's messages, and nothing else of it. */
  Turn keep(CompletedTurn turn) {
    Recorder.WindowEdit edit = turn.window();
    if (edit.messages().isEmpty() || turn.scope().conversation().isEmpty()) {
      return new TurnHandle(turn.key(), List.of(), () -> {});
    }
    List<WindowMessage> earlier = edit.earlier();
    edit(
        turn.scope(),
        held ->
            joined(
                earlier == null ? without(held, turn.key()) : ofTurn(earlier, null),
                ofTurn(edit.messages(), turn.key()),
                edit.maxMessages()));
    return new TurnHandle(
        turn.key(), List.of(), () -> edit(turn.scope(), held -> without(held, turn.key())));
  }

  private void edit(MemoryScope conversation, UnaryOperator<List<SentMessage>> edit) {
    windows
        .asMap()
        .compute(
            Scopes.requireConversation(conversation),
            (scope, held) -> {
              List<SentMessage> edited = edit.apply(held == null ? List.of() : held);
              return edited.isEmpty() ? null : edited;
            });
  }

  private static List<SentMessage> ofTurn(List<WindowMessage> messages, @Nullable String turnId) {
    return messages.stream().map(message -> new SentMessage(turnId, message)).toList();
  }

  private static List<SentMessage> without(List<SentMessage> held, String turnId) {
    return held.stream().filter(message -> !turnId.equals(message.turnId())).toList();
  }

  private static List<SentMessage> joined(
      List<SentMessage> earlier, List<SentMessage> later, int maxMessages) {
    return WindowRules.trim(
        Stream.concat(earlier.stream(), later.stream()).toList(),
        maxMessages,
        held -> held.message().type());
  }

  private static int weigh(MemoryScope conversation, List<SentMessage> messages) {
    long chars = messages.stream().mapToLong(one -> one.message().length() + OVERHEAD_CHARS).sum();
    return (int) Math.min(Integer.MAX_VALUE, chars + conversation.toString().length());
  }
}
