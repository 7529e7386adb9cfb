# shellcheck shell=bash
mkdir app
cp examples/{compute.c,setup.h} app
cat - sample >app/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(app C)
add_executable(app compute.c)
END
command cmake -S app -B app -G Ninja
command cmake --build app
app/app | grep '8 squared is 64'
