package dev.engram4j.internal.chat;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Turn;
import dev.engram4j.internal.journal.Since;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.Windows;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The gateway of temporary chats. It recalls nothing and keeps only a window, on the heap. An
 * adapter drives it as it does the other, so no route can forget that its chat is temporary.
 */
final class TemporaryGateway implements ChatGateway {
  private final ChatGateway lasting;
  private final TemporaryWindows windows;

  /** Takes the gateway whose settings apply. No turn goes through it. */
  TemporaryGateway(ChatGateway lasting, TemporaryWindows windows) {
    this.lasting = lasting;
    this.windows = windows;
  }

  @Override
  public ChatGateway temporary() {
    return this;
  }

  @Override
  public boolean isTemporary() {
    return true;
  }

  @Override
  public Since now(MemoryScope scope) {
    return lasting.now(scope);
  }

  @Override
  public Briefing before(
      MemoryScope scope,
      @Nullable Query query,
      boolean withWindow,
      Set<String> sent,
      Optional<Continuity> continuity) {
    boolean wantsWindow = withWindow && scope.conversation().isPresent();
    return new Briefing(
        wantsWindow ? windows.read(scope) : List.of(), Optional.empty(), now(scope));
  }

  @Override
  public <T> Optional<T> byDeadline(Supplier<T> work) {
    return Optional.of(work.get());
  }

  @Override
  public Optional<Turn> after(CompletedTurn turn) {
    return Optional.of(keep(null, turn));
  }

  @Override
  public Turn save(List<WindowMessage> earlier, CompletedTurn turn) {
    return keep(earlier, turn);
  }

  private Turn keep(@Nullable List<WindowMessage> earlier, CompletedTurn turn) {
    if (turn.window().isEmpty() || turn.scope().conversation().isEmpty()) {
      return new TemporaryTurn(turn.key(), () -> {});
    }
    windows.add(earlier, turn);
    return new TemporaryTurn(turn.key(), () -> windows.retract(turn.scope(), turn.key()));
  }

  @Override
  public boolean failsTurns() {
    return lasting.failsTurns();
  }

  @Override
  public Windows windows() {
    return windows;
  }

  @Override
  public RecallProfile profile(MemoryScope scope) {
    return lasting.profile(scope);
  }

  @Override
  public String redact(String text) {
    return lasting.redact(text);
  }

  @Override
  public int countTokens(String text) {
    return lasting.countTokens(text);
  }

  private record TemporaryTurn(String id, Runnable retraction) implements Turn {
    @Override
    public List<EpisodicEntry> episodes() {
      return List.of();
    }

    @Override
    public void retract() {
      retraction.run();
    }

    @Override
    public String toString() {
      return "Turn[id=" + id + ", temporary]";
    }
  }
}
