package dev.engram4j.spi.chat;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * The memory as an adapter uses it. Thread-safe, and every method may block.
 *
 * <p>Some calls are said to work <em>by the deadline</em>. Unless {@linkplain #failsTurns turns are
 * set to fail}, those never throw for a store's or an embedder's sake and never wait long: trouble
 * is logged and told to the listeners, and the chat goes on. A write that is late is stored when it
 * can be.
 *
 * <p>Only the library implements this interface, and it may add methods.
 */
public interface Chat {
  /**
   * Returns a memory's chat. A test's mock has none, and gets one that remembers nothing and keeps
   * its windows on the heap.
   */
  static Chat of(Engram memory) {
    return Optional.ofNullable(memory.chat())
        .orElseGet(() -> Engram.builder().inMemory().keywordOnly().build().chat().temporary());
  }

  /**
   * Opens a turn, without reading the store.
   *
   * @param id new for each turn. A chat's turn whose id is stored already is not stored again.
   * @param source the adapter's name, which every episode carries
   * @param query what to recall. Its zone is also that of the episodes, and its profile decides
   *     whether tool runs are recorded.
   * @throws IllegalArgumentException if the id or the source is blank or longer than 1,024
   *     characters
   */
  ChatTurn openTurn(MemoryScope scope, String id, String source, Query query, WindowLimit limit);

  /**
   * Returns the same for temporary chats, which recall nothing, never call the store and keep their
   * windows on the heap.
   */
  Chat temporary();

  /** Returns whether calls that work by the deadline throw when they miss it or fail. */
  boolean failsTurns();

  /** Returns the windows, for a framework's own memory interface. */
  Windows windows();

  /** Like {@link Windows#read}, by the deadline. Empty if the window could not be read. */
  List<WindowMessage> readWindow(MemoryScope conversation);

  /** Like {@link Windows#append}, by the deadline. {@link Windows#withId} then finds it. */
  void appendToWindow(MemoryScope conversation, List<WindowMessage> messages, int maxMessages);

  /** Does other work on the {@link #windows} by the deadline. Empty if it failed or is late. */
  <T> Optional<T> byDeadline(Supplier<T> work);

  /**
   * Like {@link ChatTurn#fit}, for a framework that reads a window outside any turn.
   *
   * @param withCure is given each tool result of the last turn, and returns what to send for it
   */
  <T> List<T> fit(
      List<T> messages, MessageShape<T> shape, WindowLimit limit, UnaryOperator<String> withCure);

  /** Returns what to store of a window that ends in an answer: the turns that still fit, whole. */
  <T> List<T> trim(List<T> messages, MessageShape<T> shape, WindowLimit limit);
}
