package dev.engram4j;

import dev.engram4j.admin.Admin;
import dev.engram4j.spi.chat.Chat;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;

/**
 * Long-term memory: what happened and when, and what is true now, for each owner apart.
 *
 * <pre>{@code
 * try (Engram memory = Engram.open("memory.db")) {
 *   MemoryScope ann = MemoryScope.user("ann");
 *   memory.record(ann.conversation("monday"), "I'm allergic to peanuts.", "Noted.");
 *   String block = memory.recall(ann.conversation("friday"), "What can I cook?").asPrompt();
 * }
 * }</pre>
 *
 * <p>One instance serves all threads, and any number of instances can share a store. A write is
 * atomic, and durable when it returns; a read sees every write that returned before it began, on
 * any instance. A failure is always thrown, as an {@link EngramException}, and never passed off as
 * "nothing found". Only a recall goes on without the embedder or a shared space, and tells the
 * listeners so.
 *
 * <p>So besides what it lists itself, every method that reads or writes memory throws {@link
 * EngramException} if the store or a key fails, and {@link IllegalStateException} after {@link
 * #close}. No argument may be null.
 *
 * <p>Only the library implements this interface, and it may add methods.
 */
public interface Engram extends AutoCloseable {

  /**
   * Opens a store with the default settings.
   *
   * @param store a file path (SQLite), or another {@linkplain EngramBuilder#store(String) location}
   * @throws IllegalArgumentException if the location names no store that is on the class path
   * @throws EngramException if the store or the embedder cannot be opened; see {@link
   *     EngramBuilder#build}
   */
  static Engram open(String store) {
    return builder().store(store).build();
  }

  /**
   * Opens a memory that lasts until it is closed, for tests.
   *
   * @throws EngramException if the embedder on the class path cannot load
   */
  static Engram inMemory() {
    return builder().inMemory().build();
  }

  /** Returns a builder with the default settings. */
  static EngramBuilder builder() {
    return new EngramBuilder();
  }

  /**
   * Records a user's message and the answer to it. Both can be recalled at once.
   *
   * @throws IllegalArgumentException if a text is longer than 1,000,000 characters, or the owner
   *     would pass 1,000,000 memories
   */
  default Turn record(MemoryScope scope, String userMessage, String answer) {
    return record(scope, EpisodeDraft.user(userMessage), EpisodeDraft.assistant(answer));
  }

  /**
   * Records episodes as one turn.
   *
   * @throws IllegalArgumentException as {@link #record(MemoryScope, List)} does
   */
  default Turn record(MemoryScope scope, EpisodeDraft... episodes) {
    return record(scope, List.of(episodes));
  }

  /**
   * Records up to 1,000 episodes, with up to 4,000,000 characters in all, as one turn.
   *
   * @throws IllegalArgumentException if the write passes these limits, two drafts have the same id,
   *     or the owner would pass 1,000,000 memories
   */
  Turn record(MemoryScope scope, List<EpisodeDraft> episodes);

  /**
   * Records episodes as one turn unless the scope's owner and agent have a turn with this key, in
   * which case it returns that one. This makes it safe to repeat a write that failed.
   *
   * @throws IllegalArgumentException if the key is blank or longer than 1,024 characters, or as
   *     {@link #record(MemoryScope, List)} does
   */
  Turn record(MemoryScope scope, List<EpisodeDraft> episodes, String idempotencyKey);

  /**
   * Returns the facts, episodes and statements that bear on a text.
   *
   * @throws IllegalArgumentException if the text is longer than 1,000,000 characters
   */
  default Recollection recall(MemoryScope scope, String text) {
    return recall(scope, Query.of(text));
  }

  /**
   * Returns the facts, episodes and statements that bear on a query.
   *
   * @throws IllegalArgumentException if the query reads a shared space of another tenant
   */
  Recollection recall(MemoryScope scope, Query query);

  /** Returns what is known of the user as a whole; see {@link Query#ofOverview}. */
  default Recollection overview(MemoryScope scope) {
    return recall(scope, Query.ofOverview());
  }

  /** Returns the facts that a scope sees. */
  Facts facts(MemoryScope scope);

  /** Returns what comes with every message in a scope, to see and to change. */
  Standing standing(MemoryScope scope);

  /** Returns the episodes that a scope sees. */
  Episodes episodes(MemoryScope scope);

  /** Returns the conversations of the scope's owner under the scope's agent, or under none. */
  Conversations conversations(MemoryScope scope);

  /** Returns what works across owners: listing, purging, and verifying or copying the store. */
  Admin admin();

  /**
   * Returns what an adapter needs to give a chat framework memory. Call it while setting up: the
   * first call in a process takes a moment. All that one memory returns are equal.
   */
  Chat chat();

  /** Returns the agents under which an owner has memories, sorted. */
  List<String> agents(MemoryScope owner);

  /** Returns what is linked to a person, project or thing, up to two hops away. */
  Related related(MemoryScope scope, String entity);

  /**
   * Has the model summarise the scope's conversation now, and records the summary in place of any
   * earlier one. Returns nothing if the conversation is empty.
   *
   * @throws IllegalStateException if no {@linkplain EngramBuilder#model model} was given
   * @throws IllegalArgumentException if the scope names no conversation
   */
  Optional<EpisodicEntry> summarize(MemoryScope conversation);

  /**
   * Erases one episode or fact that the scope sees. An episode takes with it its exchange in the
   * window and the facts that rest on it alone. A fact leaves its episodes, and does not bring back
   * the value that it superseded. An unknown id erases nothing.
   */
  Tally erase(MemoryScope scope, String id);

  /**
   * Forgets a fact that the scope sees: erases it, the values that it replaced and the facts that
   * repeat them, and puts {@link Forgetting#PLACEHOLDER} for those values in episodes, summaries
   * and windows. The rest of those texts stays, and so do their other facts. An unknown id changes
   * nothing.
   *
   * @return the facts that were erased, and the episodes that were changed
   */
  Tally forget(MemoryScope scope, String factId);

  /** Returns what {@link #forget} would take, and changes nothing. */
  Forgetting previewForget(MemoryScope scope, String factId);

  /** Returns what {@link #erase} would take, and changes nothing. */
  Forgetting previewErase(MemoryScope scope, String id);

  /** Returns the requests to forget that were carried out for the scope's owner, newest first. */
  List<ForgetRequest> forgetRequests(MemoryScope owner);

  /**
   * Brings back what a request to forget withholds. An unknown id changes nothing.
   *
   * @return what is recalled again
   */
  Tally undoForgetRequest(MemoryScope owner, String id);

  /**
   * Erases the scope's conversation: its episodes, its window and the facts stated only there.
   *
   * @throws IllegalArgumentException if the scope names no conversation
   */
  Tally eraseConversation(MemoryScope conversation);

  /**
   * Erases everything of an owner, under all agents, and destroys the owner's key if there is one.
   *
   * @throws IllegalArgumentException if the scope names an agent, conversation or topic
   */
  Tally eraseOwner(MemoryScope owner);

  /**
   * Erases every owner of a tenant. If some fail, it throws once the others are erased. If it is
   * cut short, call it again.
   *
   * @throws IllegalArgumentException if the tenant is blank or longer than 1,024 characters
   */
  Tally eraseTenant(String tenant);

  /**
   * Moves everything of one owner to another of the same tenant, as when a visitor signs up. Where
   * both have a value for a key, the newer wins, except that a {@linkplain KeyDefinition#locked
   * locked} key keeps the value of {@code into}. If it is cut short, call it again.
   *
   * @throws IllegalArgumentException if the owners are the same or of different tenants, or a scope
   *     names an agent, conversation or topic
   * @throws IllegalStateException if {@code into} is itself the source of an unfinished merge
   */
  Tally merge(MemoryScope from, MemoryScope into);

  /**
   * Writes everything of an owner as JSON Lines, unencrypted, and leaves the stream open.
   *
   * @throws IllegalArgumentException if the scope names an agent, conversation or topic
   * @throws IOException if the stream cannot be written
   */
  Tally exportTo(MemoryScope owner, OutputStream out) throws IOException;

  /**
   * Restores an export to the owner that it names, counts what was not there already, and leaves
   * the stream open. The file decides whose memory it changes, so use this only for files that you
   * trust. If it is cut short, call it again.
   *
   * @throws IllegalArgumentException naming the first bad line; those before it are imported
   * @throws IOException if the stream cannot be read
   */
  Tally importFrom(InputStream export) throws IOException;

  /**
   * Like {@link #importFrom(InputStream)}, but changes this owner and no other, whatever the file
   * says. A window that was kept under another owner becomes one of this owner's own.
   *
   * @throws IllegalArgumentException if the scope names an agent, conversation or topic, or naming
   *     the first bad line; those before it are imported
   * @throws IOException if the stream cannot be read
   */
  Tally importFrom(InputStream export, MemoryScope owner) throws IOException;

  /**
   * Stores the turns that wait, and finishes the background work for all that this instance has
   * written or read: embedding, and extraction by a model. It suits tests and bulk loads. It takes
   * as long as that work does, which after heavy load can be minutes.
   *
   * @throws EngramException if a turn stays unstored, or the work fails
   */
  void flush();

  /**
   * Gives background work a moment to finish, then releases the store. What is left resumes when
   * its owner is next used. An executor, embedder or data source that was passed in stays open.
   */
  @Override
  void close();
}
