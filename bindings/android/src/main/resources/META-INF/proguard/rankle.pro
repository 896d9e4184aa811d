# The library finds these methods by name.
-keep class rankle.Native { native <methods>; }
