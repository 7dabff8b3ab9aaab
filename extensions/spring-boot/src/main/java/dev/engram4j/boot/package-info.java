/** The memory as a bean of a Spring Boot application, on which each starter builds. */
@NullMarked
package dev.engram4j.boot;

import org.jspecify.annotations.NullMarked;
