package dev.engram4j.boot;

import dev.engram4j.Engram;
import java.util.Set;
import org.springframework.boot.sql.init.dependency.AbstractBeansOfTypeDependsOnDatabaseInitializationDetector;

/**
 * Has Boot open each memory after Flyway, Liquibase or {@code schema.sql}. Opened earlier, it would
 * miss the tables that a migration creates, or create its own in a schema that Flyway needs empty.
 */
final class AfterDatabaseInitialization
    extends AbstractBeansOfTypeDependsOnDatabaseInitializationDetector {
  @Override
  protected Set<Class<?>> getDependsOnDatabaseInitializationBeanTypes() {
    return Set.of(Engram.class);
  }
}
