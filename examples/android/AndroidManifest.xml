<?xml version="1.0" encoding="utf-8"?>
<!-- Lines for the app's own manifest. -->
<manifest xmlns:android="http://schemas.android.com/apk/res/android">
    <uses-permission android:name="android.permission.CAMERA" />

    <application>
        <!-- An app that targets API 31 or later can open only the OpenCL libraries that it names. -->
        <uses-native-library android:name="libOpenCL.so" android:required="false" />
        <uses-native-library android:name="libGLES_mali.so" android:required="false" />
        <uses-native-library android:name="libmali.so" android:required="false" />
        <uses-native-library android:name="libPVROCL.so" android:required="false" />
        <uses-native-library android:name="libOpenCL-pixel.so" android:required="false" />
        <uses-native-library android:name="libOpenCL-car.so" android:required="false" />
    </application>
</manifest>
