package dev.engram4j.spi.chat;

import dev.engram4j.MemoryScope;
import java.util.List;

/**
 * The stored windows, one for each owner, agent and conversation. Each call is atomic and
 * thread-safe, has no deadline, and throws if the store fails. A scope without a conversation gives
 * an {@link IllegalArgumentException}.
 *
 * <p>Only the library implements this interface, and it may add methods.
 */
public interface Windows {
  /**
   * Returns the messages as they were saved, less the turns that the user has asked to forget.
   * {@link #replace} with the result drops those for good. {@link WindowRules} fits the messages
   * for a prompt.
   */
  List<WindowMessage> read(MemoryScope conversation);

  /** Saves a whole window; only the difference is written. */
  void replace(MemoryScope conversation, List<WindowMessage> messages);

  /** Adds messages to whatever the window holds by then, and {@link WindowRules#trim trims} it. */
  void append(MemoryScope conversation, List<WindowMessage> messages, int maxMessages);

  /**
   * Empties a window because the application has deleted the conversation, whose digest then starts
   * anew. A named owner's long-term memory stays; an {@linkplain Identity#isUnnamed unnamed}
   * conversation is erased.
   */
  void clear(MemoryScope conversation);

  /** Like {@link #clear}, and erases nothing: what an unnamed conversation held is withheld. */
  void evict(MemoryScope conversation);

  /**
   * Returns the conversations with an id that have a window or episodes: those of its visitor, and
   * of the owners for which it was {@linkplain #listById listed}.
   */
  List<MemoryScope> withId(String conversation);

  /** Lets {@link #withId} find a conversation. */
  void listById(MemoryScope conversation);

  /** Returns whether a {@link ChatTurn} has added any of a window's messages. */
  boolean holdsTurns(MemoryScope conversation);

  /** Returns whether a conversation has episodes, as one with only a saved window has not. */
  boolean hasEpisodes(MemoryScope conversation);

  /** Returns the scope of every window in the store. This reads every journal. */
  List<MemoryScope> all();
}
