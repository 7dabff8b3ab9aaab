package dev.engram4j.spring;

/**
 * The names of the advisor parameters that a call can pass, and of the entries that its response's
 * context gains. The names never change, so an application may as well spell them out.
 *
 * <p>An id is a string or any object with its own {@code toString}, such as a number or a UUID.
 */
public final class EngramParams {
  /**
   * The user whose memory the call uses. Without it, Spring AI's {@code chat_memory_user_id}
   * counts.
   */
  public static final String USER_ID = "engram4j_user_id";

  /** The conversation. This is Spring AI's own parameter, which its memory advisors read too. */
  public static final String CONVERSATION_ID = "chat_memory_conversation_id";

  /** {@code false} to leave a call or a client that is no chat, such as a classifier, untouched. */
  public static final String MEMORY = "engram4j_memory";

  /** The tenant that the user belongs to. */
  public static final String TENANT_ID = "engram4j_tenant_id";

  /** The agent, whose memories the user's other agents do not see. */
  public static final String AGENT_ID = "engram4j_agent_id";

  /** The topic, such as an agent's subgoal. */
  public static final String TOPIC = "engram4j_topic";

  /**
   * A {@code MemoryScope} in place of the user, as for a visitor or a shared space. The response's
   * context holds the scope that was used.
   */
  public static final String SCOPE = "engram4j_scope";

  /** The ids of shared spaces, within the call's tenant, to read as well: one, or a collection. */
  public static final String SHARED_SPACES = "engram4j_shared_spaces";

  /** A {@code RecallProfile}, or the name {@code chatbot} or {@code agent}. */
  public static final String PROFILE = "engram4j_profile";

  /** A {@code Query} whose filters and limits apply. The user's message replaces its text. */
  public static final String QUERY = "engram4j_query";

  /** The user's time zone: a {@code ZoneId} or its name. */
  public static final String ZONE = "engram4j_zone";

  /** {@code false} to read no long-term memory. The window is still supplied. */
  public static final String RECALL = "engram4j_recall";

  /** {@code false} to write nothing, not even to the window. */
  public static final String RECORD = "engram4j_record";

  /**
   * {@code true} for a call of a temporary chat: nothing is recalled or stored, the memory tools do
   * nothing, and the conversation has a window of its own on this instance's heap. A client with
   * one of Spring AI's memory advisors, which would keep the messages, refuses such a call.
   */
  public static final String TEMPORARY = "engram4j_temporary";

  /** The memory tools to offer: a {@link ToolAccess} or its name. */
  public static final String TOOLS = "engram4j_tools";

  /** In a response's context, the {@code Recollection}. It is absent if recall was skipped. */
  public static final String RECOLLECTION = "engram4j_recollection";

  /** In a response's context, the id by which {@code Episodes.turn} finds the turn to retract. */
  public static final String TURN_ID = "engram4j_turn_id";

  private EngramParams() {}
}
