package dev.engram4j.boot;

import dev.engram4j.KeyDefinition;
import dev.engram4j.RecallProfile;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code engram4j.*} properties of the memory itself. One that is not set leaves the library's
 * default.
 *
 * @param enabled Whether to give chats memory.
 * @param store Where memory is stored: a file path (SQLite, engram4j.db by default),
 *     chroma:http://host:port, redis://host:port, or the JDBC URL of PostgreSQL, MySQL or MariaDB.
 * @param useDataSource Whether to store memory through the application's PostgreSQL, MySQL or
 *     MariaDB DataSource.
 * @param inMemory Whether to keep memory on the heap until the context closes, for tests.
 * @param storeToken Token of Chroma, or password of Redis.
 * @param storeTimeout How long one request to the store may take; 10s by default.
 * @param createSchema Whether to create missing tables or collections.
 * @param acceptUnsafe Settings of the store to put up with, although they can lose or expose
 *     memory.
 * @param keyFolder Folder of encryption keys, one for each owner. Setting it encrypts all that is
 *     stored.
 * @param embedder What turns text into vectors.
 * @param embedderId Name under which the store knows the application's embedding model. By default
 *     the model is asked at start-up.
 * @param extractor What draws facts from users' messages.
 * @param modelName Name of a cheaper model of the ChatModel's provider, for notes, facts and
 *     summaries. By default they use the model that chats use.
 * @param extractionInstructions What a model that extracts facts is told besides.
 * @param factKeys The application's own keys of facts.
 * @param eraseAfter Age at which every memory is erased, whatever its importance; none by default.
 * @param forgetOnRequest Whether a user's message can ask to have something forgotten.
 * @param eraseOnRequest Whether a user's request to forget erases for good, and not only withholds.
 * @param redactSecrets Whether to redact keys, tokens, passwords and card numbers from long-term
 *     memory.
 * @param turnDeadline How long a chat waits for memory; 1s by default.
 * @param serveCachedFor How long a chat goes on with cached memory while the store is down; 1h by
 *     default.
 * @param failTurns Whether a chat fails, rather than goes on, when memory is late or unavailable.
 * @param cacheSize Bound on the cache of owners' memories; a quarter of the heap by default.
 * @param zone Time zone of calls that name none; UTC by default.
 */
@ConfigurationProperties("engram4j")
record EngramProperties(
    @DefaultValue("true") boolean enabled,
    @Nullable String store,
    boolean useDataSource,
    boolean inMemory,
    @Nullable String storeToken,
    @Nullable Duration storeTimeout,
    @DefaultValue("true") boolean createSchema,
    @DefaultValue List<String> acceptUnsafe,
    @Nullable String keyFolder,
    @DefaultValue("local") EmbedderChoice embedder,
    @Nullable String embedderId,
    @DefaultValue("local") ExtractorChoice extractor,
    @Nullable String modelName,
    @Nullable String extractionInstructions,
    @DefaultValue List<Key> factKeys,
    @Nullable Duration eraseAfter,
    @DefaultValue("true") boolean forgetOnRequest,
    boolean eraseOnRequest,
    @DefaultValue("true") boolean redactSecrets,
    @Nullable Duration turnDeadline,
    @Nullable Duration serveCachedFor,
    boolean failTurns,
    @Nullable DataSize cacheSize,
    @Nullable ZoneId zone,
    @DefaultValue NotesOnHistory notesOnHistory,
    @DefaultValue Recall recall,
    @DefaultValue Retention retention) {

  /** What turns text into vectors. */
  enum EmbedderChoice {
    /** An Embedder bean, or else the in-process model on the class path. */
    LOCAL,
    /** The application's EmbeddingModel. */
    MODEL,
    /** Nothing: recall goes by words and dates. */
    NONE
  }

  /** What draws facts from messages. */
  enum ExtractorChoice {
    /** A FactExtractor or LanguageModel bean, or else the built-in one, which calls no model. */
    LOCAL,
    /** The application's ChatModel, which also takes notes and summarises conversations. */
    MODEL,
    /** Nothing. */
    NONE
  }

  /** The built-in profiles. */
  enum ProfileChoice {
    /** Reaches over all of a user's conversations. */
    CHATBOT,
    /** Puts this run first, and records tool calls as steps. */
    AGENT
  }

  /**
   * How fast a model takes notes on what was stored without one.
   *
   * @param callsPerMinute Most calls to the model in a minute.
   * @param tokensPerDay Most tokens to spend in a day; 0 leaves history unread.
   */
  record NotesOnHistory(
      @DefaultValue("6") int callsPerMinute, @DefaultValue("1000000") long tokensPerDay) {}

  /**
   * How much is recalled.
   *
   * @param profile Profile that the other recall settings adjust.
   * @param limit Most episodes to recall; 5 for a chatbot, 15 for an agent.
   * @param statements Most statements to bring up unasked; 40 for a chatbot, 10 for an agent, 0 for
   *     none.
   * @param budget Most tokens that the recalled block may take; 1000 for a chatbot, 4000 for an
   *     agent.
   * @param discreet Whether private matters, such as an illness or a debt, come only with a message
   *     on that matter; true by default.
   * @param floor Evidence that it takes to recall an episode, from 0 to 1; 0.3 by default.
   * @param reach Most episodes to recall from other conversations.
   * @param surroundingTurns Episodes to show before and after each hit.
   * @param halfLife Age at which a memory is half as fresh.
   * @param halfLifeSteps Number of later episodes after which an episode is half as fresh.
   * @param recencyBoost Boost of a memory of this very moment.
   * @param updateBoost Boost of a speaker's latest return to the subject of the best match.
   * @param importanceBoost Boost of a memory of importance 1.
   * @param confidenceBoost Boost of a fact of confidence 1.
   * @param frequencyBoost Boost of a memory that has been recalled very often.
   * @param conversationBoost Boost of an episode of the call's own conversation.
   * @param topicBoost Boost of an episode of the call's topic.
   * @param recordsSteps Whether to record tool calls and their results as episodes.
   */
  record Recall(
      @DefaultValue("chatbot") ProfileChoice profile,
      @Nullable Integer limit,
      @Nullable Integer statements,
      @Nullable Integer budget,
      @Nullable Boolean discreet,
      @Nullable Double floor,
      @Nullable Integer reach,
      @Nullable Integer surroundingTurns,
      @Nullable Duration halfLife,
      @Nullable Integer halfLifeSteps,
      @Nullable Double recencyBoost,
      @Nullable Double updateBoost,
      @Nullable Double importanceBoost,
      @Nullable Double confidenceBoost,
      @Nullable Double frequencyBoost,
      @Nullable Double conversationBoost,
      @Nullable Double topicBoost,
      @Nullable Boolean recordsSteps) {

    /** Returns a profile with those of the numbers that are set. */
    RecallProfile adjust(RecallProfile base) {
      RecallProfile p = base;
      p = limit == null ? p : p.limit(limit);
      p = budget == null ? p : p.budget(budget);
      p = discreet == null ? p : p.discreet(discreet);
      p = statements == null ? p : p.statements(statements);
      p = floor == null ? p : p.floor(floor);
      p = updateBoost == null ? p : p.updateBoost(updateBoost);
      p = reach == null ? p : p.reach(reach);
      p = surroundingTurns == null ? p : p.surroundingTurns(surroundingTurns);
      p = halfLife == null ? p : p.halfLife(halfLife);
      p = halfLifeSteps == null ? p : p.halfLifeSteps(halfLifeSteps);
      p = recencyBoost == null ? p : p.recencyBoost(recencyBoost);
      p = importanceBoost == null ? p : p.importanceBoost(importanceBoost);
      p = confidenceBoost == null ? p : p.confidenceBoost(confidenceBoost);
      p = frequencyBoost == null ? p : p.frequencyBoost(frequencyBoost);
      p = conversationBoost == null ? p : p.conversationBoost(conversationBoost);
      p = topicBoost == null ? p : p.topicBoost(topicBoost);
      p = recordsSteps == null ? p : p.recordsSteps(recordsSteps);
      return p;
    }
  }

  /**
   * A key of the application's own facts.
   *
   * @param name Name of the key.
   * @param description What the key means, for a model that extracts facts.
   * @param manyValues Whether the key holds several values at a time.
   * @param pinned Whether its values are offered on every turn.
   * @param locked Whether only the application changes it.
   */
  record Key(
      @DefaultValue("") String name,
      @DefaultValue("") String description,
      boolean manyValues,
      boolean pinned,
      boolean locked) {
    KeyDefinition definition() {
      KeyDefinition key =
          manyValues ? KeyDefinition.manyValues(name) : KeyDefinition.oneValue(name);
      key = description.isBlank() ? key : key.description(description);
      key = pinned ? key.pinned() : key;
      return locked ? key.locked() : key;
    }
  }

  /**
   * Which episodes may go.
   *
   * @param age Age after which an episode goes if it is unimportant, was never recalled and is the
   *     source of no fact. By default all are kept.
   * @param importance Importance, from 0 to 1, below which an old episode may go.
   */
  record Retention(@Nullable Duration age, @DefaultValue("0.5") double importance) {}

  /** A record would print the store's password and token. */
  @Override
  public String toString() {
    return "EngramProperties";
  }
}
