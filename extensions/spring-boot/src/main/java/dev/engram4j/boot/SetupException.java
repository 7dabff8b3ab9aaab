package dev.engram4j.boot;

import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;

/** A mistake in the application's set-up, with its remedy. */
final class SetupException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  private final String description;
  private final String action;

  SetupException(String description, String action, @Nullable Throwable cause) {
    super(description + " " + action, cause);
    this.description = description;
    this.action = action;
  }

  /** Returns the one bean that a setting needs. */
  static <T> T unique(BeanFactory factory, Class<T> type, String setting) {
    ObjectProvider<T> beans = factory.getBeanProvider(type);
    T bean = beans.getIfUnique();
    if (bean != null) {
      return bean;
    }
    String need =
        setting + " needs one " + type.getSimpleName() + " bean, but the application has ";
    throw beans.stream().findAny().isEmpty()
        ? new SetupException(need + "none.", "Add one, or remove the setting.", null)
        : new SetupException(need + "several.", "Mark one of them @Primary.", null);
  }

  String description() {
    return description;
  }

  String action() {
    return action;
  }
}
