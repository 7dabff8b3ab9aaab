package dev.engram4j.internal.store.format;

/**
 * Stored bytes are not what was written. The message is only the finding, such as "is cut short";
 * whoever knows the owner and the commit reports it as an {@link dev.engram4j.EngramException}.
 */
public final class DamageException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public DamageException(String finding) {
    super(finding);
  }
}
