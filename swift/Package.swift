// swift-tools-version: 6.0
import Foundation
import PackageDescription

// On a Mac, scripts/apple puts the library here. Elsewhere pkg-config finds an installed one.
let framework = "CRankle.xcframework"
let library: Target =
    FileManager.default.fileExists(atPath: "\(Context.packageDirectory)/\(framework)")
    ? .binaryTarget(name: "CRankle", path: framework)
    : .systemLibrary(name: "CRankle", pkgConfig: "rankle")

let package = Package(
    name: "Rankle",
    platforms: [.iOS(.v13), .macOS(.v11)],
    products: [.library(name: "Rankle", targets: ["Rankle"])],
    targets: [
        library,
        .target(name: "Rankle", dependencies: ["CRankle"]),
        .testTarget(name: "RankleTests", dependencies: ["Rankle"]),
    ]
)
