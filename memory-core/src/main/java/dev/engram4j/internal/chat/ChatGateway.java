package dev.engram4j.internal.chat;

import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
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
 * What a turn reads and writes through. Unless turns are set to fail, {@link #before} and {@link
 * #after} never throw and never wait long: trouble is logged and told to the listeners, and the
 * chat goes on. All methods block.
 */
public interface ChatGateway {

  /**
   * What a turn starts with.
   *
   * @param window the stored window, not yet repaired; empty if none was asked for or to be had
   * @param recollection absent if none was asked for or to be had
   * @param since the moment to give the completed turn
   * @param digest read with the window if there is a query, and kept even if recall is late
   */
  record Briefing(
      List<WindowMessage> window, Optional<Recollection> recollection, Since since, Digest digest) {
    Briefing(List<WindowMessage> window, Optional<Recollection> recollection, Since since) {
      this(window, recollection, since, Digest.NONE);
    }

    Briefing with(Optional<Recollection> found) {
      return new Briefing(window, found, since, digest);
    }
  }

  /** Returns the present moment for a turn that does not call {@link #before}. It reads nothing. */
  Since now(MemoryScope scope);

  /**
   * Reads the window and recalls, catching up on the store once for both.
   *
   * @param query null to recall nothing
   * @param withWindow whether to read the window of the scope's conversation, whose episodes the
   *     block then leaves out
   * @param sent the texts of other messages that the model is sent anyway, as from the
   *     application's own window; the block leaves out episodes of this conversation with these
   *     texts
   */
  default Briefing before(
      MemoryScope scope, @Nullable Query query, boolean withWindow, Set<String> sent) {
    return before(scope, query, withWindow, sent, Optional.empty());
  }

  /** Like the other overload. If the continuity is broken, the conversation first starts anew. */
  Briefing before(
      MemoryScope scope,
      @Nullable Query query,
      boolean withWindow,
      Set<String> sent,
      Optional<Continuity> continuity);

  /** Returns the result of work on the store, unless that fails or is late. */
  <T> Optional<T> byDeadline(Supplier<T> work);

  /**
   * Stores a turn's episodes and its change to the window as one commit. If that is late or fails,
   * it returns nothing, and the turn is stored when it can be.
   */
  Optional<Turn> after(CompletedTurn turn);

  /**
   * Like {@link #after}, for a framework that saves whole windows: the turn's messages follow these
   * earlier ones, in place of all that the window held. It has no deadline and throws if it fails.
   */
  Turn save(List<WindowMessage> earlier, CompletedTurn turn);

  /**
   * Returns the gateway of temporary chats, which recalls nothing, never calls the store and keeps
   * its own windows on the heap.
   */
  ChatGateway temporary();

  /** Returns whether this is the gateway of temporary chats. */
  boolean isTemporary();

  /** Returns whether {@link #before} and {@link #after} throw. */
  boolean failsTurns();

  /** Returns the windows, for the frameworks' own memory interfaces. */
  Windows windows();

  /** Returns the profile that a scope has unless a call overrides it. */
  RecallProfile profile(MemoryScope scope);

  /** Measures a text as the application does. */
  int countTokens(String text);

  /** Takes the secrets out of a text, as they are before it is stored. */
  String redact(String text);
}
