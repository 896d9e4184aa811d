/* The JDK's jni.h includes this, and uses nothing of it. */
